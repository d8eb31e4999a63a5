#include "agent/programs/programs.h"

#include <errno.h>
#include <grp.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define EXIT_USAGE 2

static void
read_or_exit (uint8_t *bytes, size_t size)
{
  struct pollfd input = { STDIN_FILENO, POLLIN };

  for (size_t done = 0; done < size;)
    {
      ssize_t got;

      if (poll (&input, 1, STK_SILENCE_MS) == 0)
        runs_stop_all ();
      else if ((got = read (STDIN_FILENO, bytes + done, size - done)) > 0)
        done += got;
      else if (got == 0 || errno != EINTR)
        runs_kill_all_and_exit (EXIT_SUCCESS);
    }
}

static void
answer (const Request *request)
{
  switch (request->type)
    {
    case STK_REQUEST_HELLO:
      send_host (request->id);
      break;
    case STK_REQUEST_PING:
      reply_send (reply_new (STK_REPLY_DONE, request->id));
      break;
    case STK_REQUEST_LIST:
      programs_find ();
      send_processes (request->id, request->values[0]);
      send_host (request->id);
      break;
    case STK_REQUEST_RECORD:
    case STK_REQUEST_DUMP:
      runs_start (request);
      break;
    case STK_REQUEST_STOP:
      runs_stop (request->id);
      break;
    }
}

static _Noreturn void
serve (void)
{
  for (;;)
    {
      uint8_t header[STK_HEADER_SIZE];
      uint8_t body[STK_MAX_REQUEST];
      Request request;

      read_or_exit (header, sizeof header);
      if (!request_parse_header (&request, header))
        {
          reply_refuse (request.id, STK_REFUSED_MALFORMED, "");
          runs_kill_all_and_exit (EXIT_FAILURE);
        }
      read_or_exit (body, request.size);
      if (request_parse_body (&request, body))
        answer (&request);
      else
        reply_refuse (request.id, STK_REFUSED_RANGE, "");
    }
}

static void
prepare (void)
{
  struct rlimit files;
  sigset_t blocked;

  /* A terminal's Ctrl-C, Ctrl-Z and hangup are meant for the app, which then asks for the samples.
   * Blocked, not ignored: a child must not miss an interrupt that comes before its exec. */
  sigemptyset (&blocked);
  sigaddset (&blocked, SIGINT);
  sigaddset (&blocked, SIGTSTP);
  sigaddset (&blocked, SIGHUP);
  /* Slurm sends these to every process of a job, as a warning. */
  sigaddset (&blocked, SIGUSR1);
  sigaddset (&blocked, SIGUSR2);
  sigprocmask (SIG_BLOCK, &blocked, NULL);
  signal (SIGPIPE, SIG_IGN);
  signal (SIGCHLD, SIG_DFL);

  /* Replies are allocated at their largest size; this reuses the memory instead of mapping it. */
  mallopt (M_MMAP_THRESHOLD, 2 * STK_MAX_REPLY);
  mallopt (M_TRIM_THRESHOLD, 4 * STK_MAX_REPLY);

  if (getrlimit (RLIMIT_NOFILE, &files) == 0)
    {
      files.rlim_cur = files.rlim_max;
      setrlimit (RLIMIT_NOFILE, &files);
    }
  /* Root's groups must not help when a file is read as another user. */
  if (geteuid () == 0)
    setgroups (0, NULL);
}

int
main (int argc, char **argv)
{
  if (argc == 2 && strcmp (argv[1], "--version") == 0)
    return puts (STK_PROTOCOL) < 0;
  if (argc == 3 && strcmp (argv[1], "--check") == 0)
    return programs_check (argv[2]) ? EXIT_SUCCESS : EXIT_FAILURE;

  if (argc == 4 && strcmp (argv[3], "--command") == 0 && caller_uid () == geteuid ())
    {
      command_adopt ();
      argc--;
    }
  if (argc == 3 && strcmp (argv[1], "--py-spy") == 0)
    programs_configure (argv[2], NULL);
  else if (argc == 3 && strcmp (argv[1], "--fallback") == 0)
    programs_configure (NULL, argv[2]);
  else if (argc != 1)
    {
      fputs ("Usage: stakeout-agent [--py-spy PATH | --fallback PATH | --check PATH | --version]\n"
             "Stakeout starts this program and talks to it on standard input and output.\n",
             stderr);
      return EXIT_USAGE;
    }

  prepare ();
  programs_find ();
  if (fputs (STK_GREETING, stdout) < 0 || fflush (stdout) != 0)
    return EXIT_FAILURE;
  serve ();
}

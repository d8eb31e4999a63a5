/* stakeout-run: see contract.h. It uses only libc, since it runs outside a Flatpak's sandbox. */

#include "agent/spare.h"
#include "contract.h"
#include "keeper.h"
#include "spares.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

/* One is used up each time that the command starts Python while none is running. */
#define N_SPARES 16

static bool
only_ancestors_may_attach (void)
{
  FILE *file = fopen ("/proc/sys/kernel/yama/ptrace_scope", "re");
  int scope = file != NULL ? fgetc (file) : EOF;

  if (file != NULL)
    fclose (file);
  return scope == '1';
}

/* The terminal's signals are meant for the command and the app. */
static void
block_signals (sigset_t *before)
{
  static const int numbers[] = { SIGINT,  SIGQUIT, SIGTERM, SIGHUP,
                                 SIGPIPE, SIGCHLD, SIGUSR1, SIGUSR2 };
  sigset_t set;

  sigemptyset (&set);
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    sigaddset (&set, numbers[i]);
  sigprocmask (SIG_BLOCK, &set, before);
}

static int
become_agent (char **argv, int spares)
{
  setpgid (0, 0);
  dup2 (STK_RUN_FD_AGENT, STDIN_FILENO);
  dup2 (STK_RUN_FD_AGENT, STDOUT_FILENO);
  dup2 (open ("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  dup2 (spares, STK_SPARE_FD);
  closefrom (STK_SPARE_FD + 1);
  execv (argv[0], argv);
  return EXIT_FAILURE;
}

static void
read_mode (const char *word, Command *command)
{
  StkRunInheritance *inheritance = &command->inheritance;

  command->captured = strcmp (word, "captured") == 0;
  sscanf (word, STK_RUN_SHARED_FORMAT, &inheritance->ignores_hangup, &inheritance->moved[0],
          &inheritance->moved[1], &inheritance->moved[2]);
}

int
main (int argc, char **argv)
{
  Command command = { .inheritance.moved = { -1, -1, -1 }, .agent = getpid () };
  int dashes = 2;
  int spares[2];
  pid_t pid;

  while (dashes < argc && strcmp (argv[dashes], "--") != 0)
    dashes++;
  if (dashes == 2 || dashes + 1 >= argc || fcntl (STK_RUN_FD_AGENT, F_GETFD) < 0)
    {
      fputs ("This program is a part of Stakeout. Use: stakeout-cli record -- COMMAND\n", stderr);
      return 2;
    }
  argv[dashes] = NULL;
  command.argv = argv + dashes + 1;
  read_mode (argv[1], &command);
  /* It keeps the numbers of the contract apart from those that are opened later. */
  if (fcntl (STK_RUN_FD_DRAIN, F_GETFD) < 0)
    dup2 (STK_RUN_FD_EVENTS, STK_RUN_FD_DRAIN);
  for (int fd = STK_RUN_FD_EVENTS; fd <= STK_RUN_FD_DRAIN; fd++)
    fcntl (fd, F_SETFD, FD_CLOEXEC);

  block_signals (&command.mask);
  prctl (PR_SET_CHILD_SUBREAPER, 1);
  if (socketpair (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, spares) != 0 || (pid = fork ()) < 0)
    {
      keeper_tell (STK_RUN_EVENT_FAILED, errno);
      return EXIT_FAILURE;
    }
  if (pid > 0)
    {
      sigprocmask (SIG_SETMASK, &command.mask, NULL);
      return become_agent (argv + 2, spares[0]);
    }

  close (spares[0]);
  spares_start (spares[1], only_ancestors_may_attach () ? N_SPARES : 0);
  close (STK_RUN_FD_AGENT);
  return keeper_run (&command);
}

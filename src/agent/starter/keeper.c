#include "keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

void
keeper_tell (char event, int number)
{
  dprintf (STK_RUN_FD_EVENTS, "%c%d\n", event, number);
}

static void
inherit (const StkRunInheritance *inheritance)
{
  if (inheritance->ignores_hangup)
    signal (SIGHUP, SIG_IGN);
  for (int fd = STK_RUN_FD_EVENTS; fd <= STK_RUN_FD_DRAIN; fd++)
    if (dup2 (inheritance->moved[fd - STK_RUN_FD_EVENTS], fd) >= 0)
      close (inheritance->moved[fd - STK_RUN_FD_EVENTS]);
}

/* Returns once it has called exec; 0 with errno if that failed. */
static pid_t
start_command (const Command *command)
{
  int failure[2];
  int cause = 0;
  pid_t pid;

  if (pipe2 (failure, O_CLOEXEC) != 0 || (pid = fork ()) < 0)
    return 0;
  if (pid == 0)
    {
      if (command->captured)
        setsid ();
      prctl (PR_SET_PTRACER, command->agent);
      inherit (&command->inheritance);
      sigprocmask (SIG_SETMASK, &command->mask, NULL);
      execvp (command->argv[0], command->argv);
      cause = errno;
      _exit (write (failure[1], &cause, sizeof cause) > 0 ? 127 : 126);
    }
  close (failure[1]);
  if (read (failure[0], &cause, sizeof cause) > 0)
    pid = 0;
  close (failure[0]);
  errno = cause;
  return pid;
}

static void
reap (pid_t command, int signals)
{
  struct signalfd_siginfo info;
  int status;
  pid_t pid;

  if (read (signals, &info, sizeof info) < 0)
    return;
  while ((pid = waitpid (-1, &status, WNOHANG)) > 0)
    if (pid == command)
      keeper_tell (STK_RUN_EVENT_FINISHED, status);
}

/* Without a reader, the command would die of its next print. */
static void
drain (void)
{
  struct pollfd output = { STK_RUN_FD_DRAIN, POLLIN };
  char bytes[BUFSIZ];

  while (poll (&output, 1, -1) > 0
         && (read (STK_RUN_FD_DRAIN, bytes, sizeof bytes) > 0 || !(output.revents & POLLHUP)))
    continue;
}

int
keeper_run (const Command *command)
{
  struct pollfd waits[] = { { -1, POLLIN }, { STK_RUN_FD_EVENTS, POLLIN } };
  sigset_t children;
  pid_t pid;

  sigemptyset (&children);
  sigaddset (&children, SIGCHLD);
  waits[0].fd = signalfd (-1, &children, SFD_CLOEXEC);
  /* A process whose parent ends stays below the agent, and so in the recording. */
  prctl (PR_SET_CHILD_SUBREAPER, 1);

  pid = start_command (command);
  if (pid == 0)
    {
      keeper_tell (STK_RUN_EVENT_FAILED, errno);
      return EXIT_FAILURE;
    }
  keeper_tell (STK_RUN_EVENT_STARTED, pid);
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    close (fd);

  while (waits[1].revents == 0)
    if (poll (waits, 2, -1) > 0 && waits[0].revents != 0)
      reap (pid, waits[0].fd);
  if (command->captured)
    drain ();
  return EXIT_SUCCESS;
}

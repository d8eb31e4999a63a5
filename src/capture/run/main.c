/* stakeout-run: see contract.h. It uses only libc, since it runs outside a Flatpak's sandbox. */
#include "contract.h"
#include "python-finder.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* py-spy ends with the last Python process that it knows. So one that is not the command itself
 * must be seen twice, which passes over the brief ones with which uv and others probe Python. */
#define SEARCH_INTERVAL_MS 60

typedef struct
{
  bool captured;
  pid_t sampler; /* the parent, which becomes py-spy */
  int go;        /* a pipe on which it waits for the command's pid; -1 once that is closed */
  pid_t command; /* 0 once it has ended */
  pid_t candidate;
  bool found; /* Python was seen, so the parent has become py-spy */
} Keeper;

static void
tell (char event, int number)
{
  dprintf (STK_RUN_FD_CONTROL, "%c%d\n", event, number);
}

/* The keeper outlives Ctrl-C and the app, to report the exit status and to drain the output. */
static int
block_signals (sigset_t *before)
{
  sigset_t set;

  sigemptyset (&set);
  sigaddset (&set, SIGINT);
  sigaddset (&set, SIGQUIT);
  sigaddset (&set, SIGTERM);
  sigaddset (&set, SIGHUP);
  sigaddset (&set, SIGPIPE);
  sigaddset (&set, SIGCHLD);
  sigprocmask (SIG_BLOCK, &set, before);
  return signalfd (-1, &set, SFD_CLOEXEC);
}

/* Returns once it has called exec; 0 with errno if that failed. */
static pid_t
start_command (char **argv, bool captured, const sigset_t *mask)
{
  int failure[2];
  int cause = 0;
  pid_t pid;

  if (pipe2 (failure, O_CLOEXEC) != 0 || (pid = fork ()) < 0)
    return 0;
  if (pid == 0)
    {
      if (captured)
        setsid ();
      sigprocmask (SIG_SETMASK, mask, NULL);
      execvp (argv[0], argv);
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
close_go (Keeper *self)
{
  if (self->go >= 0)
    close (self->go);
  self->go = -1;
}

static void
look_for_python (Keeper *self)
{
  pid_t python = stk_find_python (self->command);

  self->found = python != 0 && (python == self->command || python == self->candidate);
  if (self->found)
    {
      tell (STK_RUN_EVENT_PYTHON, python);
      dprintf (self->go, "%d", self->command);
      close_go (self);
    }
  self->candidate = python;
}

static void
reap (Keeper *self, int signals)
{
  struct signalfd_siginfo info;
  int status;

  if (read (signals, &info, sizeof info) < 0 || self->command == 0
      || waitpid (self->command, &status, WNOHANG) <= 0)
    return;
  tell (STK_RUN_EVENT_FINISHED, status);
  self->command = 0;
  close_go (self);
}

/* FALSE once the app is gone. */
static bool
obey (Keeper *self)
{
  char order = STK_RUN_KILL_PY_SPY;
  bool heard = read (STK_RUN_FD_CONTROL, &order, 1) > 0;

  close_go (self);
  if (self->found && getppid () == self->sampler)
    kill (self->sampler, order == STK_RUN_INTERRUPT_PY_SPY ? SIGINT : SIGKILL);
  return heard;
}

static void
drain (void)
{
  struct pollfd output = { STK_RUN_FD_DRAIN, POLLIN };
  char bytes[BUFSIZ];

  while (poll (&output, 1, -1) > 0
         && (read (STK_RUN_FD_DRAIN, bytes, sizeof bytes) > 0 || !(output.revents & POLLHUP)))
    continue;
}

static int
keep (Keeper *self, char **command)
{
  sigset_t mask;
  struct pollfd waits[] = { { block_signals (&mask), POLLIN }, { STK_RUN_FD_CONTROL, POLLIN } };

  close (STK_RUN_FD_RECORD);
  self->command = start_command (command, self->captured, &mask);
  if (self->command == 0)
    {
      tell (STK_RUN_EVENT_FAILED, errno);
      return EXIT_FAILURE;
    }
  tell (STK_RUN_EVENT_STARTED, self->command);
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    close (fd);

  do
    {
      if (self->go >= 0)
        look_for_python (self);
      poll (waits, 2, self->go >= 0 ? SEARCH_INTERVAL_MS : -1);
      if (waits[0].revents != 0)
        reap (self, waits[0].fd);
    }
  while (waits[1].revents == 0 || obey (self));

  if (self->captured)
    drain ();
  return EXIT_SUCCESS;
}

static int
become_py_spy (char **argv, int argc, int go)
{
  char option[32] = "--pid=";
  size_t length = strlen (option);

  /* Ctrl-Z must not stop a py-spy that has paused the command. */
  setpgid (0, 0);
  dup2 (STK_RUN_FD_OUT, STDOUT_FILENO);
  dup2 (STK_RUN_FD_ERR, STDERR_FILENO);
  if (read (go, option + length, sizeof option - length - 1) <= 0)
    {
      fputs ("No python processes found\n", stderr);
      return EXIT_FAILURE;
    }
  argv[argc] = option;
  argv[argc + 1] = NULL;
  execv (argv[0], argv);
  perror (argv[0]);
  return 127;
}

int
main (int argc, char **argv)
{
  Keeper keeper = { .sampler = getpid () };
  int dashes = 2;
  int go[2];
  pid_t pid;

  while (dashes < argc && strcmp (argv[dashes], "--") != 0)
    dashes++;
  if (dashes == 2 || dashes + 1 >= argc || fcntl (STK_RUN_FD_CONTROL, F_SETFD, FD_CLOEXEC) != 0)
    {
      fputs ("This program is a part of Stakeout. Use: stakeout-cli record -- COMMAND\n", stderr);
      return 2;
    }
  for (int fd = STK_RUN_FD_OUT; fd <= STK_RUN_FD_DRAIN; fd++)
    fcntl (fd, F_SETFD, FD_CLOEXEC);

  if (pipe2 (go, O_CLOEXEC) != 0 || (pid = fork ()) < 0)
    {
      tell (STK_RUN_EVENT_FAILED, errno);
      return EXIT_FAILURE;
    }
  close (go[pid == 0 ? 0 : 1]);
  if (pid != 0)
    return become_py_spy (argv + 2, dashes - 2, go[0]);

  keeper.captured = strcmp (argv[1], "captured") == 0;
  keeper.go = go[1];
  return keep (&keeper, argv + dashes + 1);
}

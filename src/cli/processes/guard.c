#include "cli/processes/guard.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define STARTING_POLL_NS (20 * 1000 * 1000)

/* Both processes share its memory. */
struct StkGuard
{
  int command; /* 0 until it has started */
  int ended;
};

static const int passed_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };

int
stk_guard_get_exit_status (int wait_status)
{
  return WIFSIGNALED (wait_status) ? 128 + WTERMSIG (wait_status) : WEXITSTATUS (wait_status);
}

static void
pass_on (StkGuard *self, pid_t watcher, int number)
{
  pid_t command = g_atomic_int_get (&self->command);

  if (watcher > 0 && watcher != command
      && (number == SIGINT || number == SIGTERM || number == SIGUSR1))
    kill (watcher, number);
  if (command > 0 && number != SIGUSR1 && !g_atomic_int_get (&self->ended))
    kill (command, number);
}

static gboolean
command_runs (StkGuard *self)
{
  pid_t command = g_atomic_int_get (&self->command);

  return command > 0 && !g_atomic_int_get (&self->ended) && kill (command, 0) == 0;
}

/* If the watch and its helpers are gone, the command has become this process's child. */
static void
reap (StkGuard *self, pid_t *watcher, int *exit_status)
{
  int status;
  pid_t pid;

  while ((pid = waitpid (-1, &status, WNOHANG)) > 0)
    {
      gboolean is_command = pid == g_atomic_int_get (&self->command);

      if (is_command || (pid == *watcher && *exit_status < 0))
        *exit_status = stk_guard_get_exit_status (status);
      if (is_command)
        stk_guard_note_end (self);
      if (pid == *watcher)
        *watcher = 0;
    }
}

static G_NORETURN void
stand_guard (StkGuard *self, pid_t watcher, const sigset_t *caught)
{
  int exit_status = -1;
  sigset_t pending;

  sigemptyset (&pending);
  while (watcher != 0 || command_runs (self))
    {
      struct timespec pause = { sigisemptyset (&pending), STARTING_POLL_NS };
      siginfo_t info;
      int number = sigtimedwait (caught, &info, &pause);

      /* What a terminal sends has reached the others already. */
      if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL)
        sigaddset (&pending, number);
      reap (self, &watcher, &exit_status);
      for (guint i = 0; g_atomic_int_get (&self->command) != 0 && i < G_N_ELEMENTS (passed_signals);
           i++)
        if (sigismember (&pending, passed_signals[i]))
          {
            sigdelset (&pending, passed_signals[i]);
            pass_on (self, watcher, passed_signals[i]);
          }
    }
  _exit (exit_status);
}

StkGuard *
stk_guard_start (void)
{
  StkGuard *self = mmap (NULL, sizeof *self, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
                         0);
  sigset_t caught, before;
  pid_t watcher;

  if (self == MAP_FAILED)
    return NULL;
  sigemptyset (&caught);
  sigaddset (&caught, SIGCHLD);
  for (guint i = 0; i < G_N_ELEMENTS (passed_signals); i++)
    sigaddset (&caught, passed_signals[i]);
  sigprocmask (SIG_BLOCK, &caught, &before);
  signal (SIGCHLD, SIG_DFL);
  prctl (PR_SET_CHILD_SUBREAPER, 1);

  watcher = fork ();
  if (watcher > 0)
    stand_guard (self, watcher, &caught);
  sigprocmask (SIG_SETMASK, &before, NULL);
  return watcher == 0 ? self : NULL;
}

void
stk_guard_set_command (StkGuard *self, int pid)
{
  if (self != NULL)
    g_atomic_int_set (&self->command, pid);
}

void
stk_guard_note_end (StkGuard *self)
{
  if (self != NULL)
    g_atomic_int_set (&self->ended, TRUE);
}

int
stk_guard_exec (StkGuard *self, const char *const *argv)
{
  g_return_val_if_fail (argv != NULL && argv[0] != NULL, EINVAL);

  signal (SIGPIPE, SIG_DFL);
  stk_guard_set_command (self, getpid ());
  execvp (argv[0], (char *const *) argv);
  return errno;
}

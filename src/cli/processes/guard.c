#include "cli/processes/guard.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define STARTING_POLL_NS (20 * 1000 * 1000)
/* For the watch to start the command, and to save and run its hooks once that has ended. */
#define START_PATIENCE (30 * G_TIME_SPAN_SECOND)
#define END_PATIENCE (60 * G_TIME_SPAN_SECOND)

/* Both processes share its memory. */
struct StkGuard
{
  int is_starting; /* the command may exist from here on */
  int command;     /* 0 until it has started */
  int exit_status; /* the command's; -1 until it is known */
};

typedef struct
{
  StkGuard *shared;
  pid_t watcher; /* 0 once it has ended */
  gboolean watcher_crashed;
  int last_status; /* of a child */
  gboolean has_children;
  sigset_t pending;
  gboolean is_ending;
  gint64 deadline; /* for the watcher, before the command and after it */
} Post;

static const int passed_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                      SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH };

int
stk_guard_get_exit_status (int wait_status)
{
  return WIFSIGNALED (wait_status) ? 128 + WTERMSIG (wait_status) : WEXITSTATUS (wait_status);
}

static gboolean
command_runs (StkGuard *self)
{
  pid_t command = g_atomic_int_get (&self->command);

  return command > 0 && g_atomic_int_get (&self->exit_status) < 0
         && (kill (command, 0) == 0 || errno == EPERM);
}

static void
pass_on (Post *self)
{
  pid_t command = g_atomic_int_get (&self->shared->command);

  for (guint i = 0; command != 0 && i < G_N_ELEMENTS (passed_signals); i++)
    {
      int number = passed_signals[i];

      if (!sigismember (&self->pending, number))
        continue;
      sigdelset (&self->pending, number);
      if (self->watcher > 0 && self->watcher != command
          && (number == SIGINT || number == SIGTERM || number == SIGUSR1))
        kill (self->watcher, number);
      if (number != SIGUSR1 && command_runs (self->shared))
        kill (command, number);
    }
}

/* If the watch and its helpers are gone, the command has become this process's child. */
static void
reap (Post *self)
{
  int status;
  pid_t pid;

  while ((pid = waitpid (-1, &status, WNOHANG)) > 0)
    {
      pid_t command = g_atomic_int_get (&self->shared->command);

      if (pid == command)
        stk_guard_note_end (self->shared, status);
      if (pid == self->watcher || (self->watcher_crashed && command == 0))
        self->last_status = status;
      if (pid != self->watcher)
        continue;
      self->watcher = 0;
      self->watcher_crashed = WIFSIGNALED (status) && WTERMSIG (status) != SIGINT
                              && WTERMSIG (status) != SIGQUIT && WTERMSIG (status) != SIGTERM;
    }
  self->has_children = pid == 0;
}

/* A watch that hangs, as on a dead file server, must not hold up the job or its scheduler. */
static void
mind_the_time (Post *self)
{
  gint64 now = g_get_monotonic_time ();

  if (self->watcher == 0 || command_runs (self->shared))
    return;
  if (g_atomic_int_get (&self->shared->command) != 0 && !self->is_ending)
    {
      self->is_ending = TRUE;
      self->deadline = now + END_PATIENCE;
      kill (self->watcher, SIGCONT);
    }
  else if (now > self->deadline)
    {
      kill (self->watcher, SIGKILL);
      self->watcher = 0;
      self->watcher_crashed = TRUE;
      self->last_status = W_EXITCODE (EXIT_FAILURE, 0);
    }
}

static gboolean
is_needed (const Post *self)
{
  if (self->watcher > 0 || command_runs (self->shared))
    return TRUE;
  /* The watch did not live to tell which of them is the command. */
  return self->watcher_crashed && g_atomic_int_get (&self->shared->is_starting)
         && g_atomic_int_get (&self->shared->command) == 0 && self->has_children;
}

/* It returns only if the command is yet to be started. */
static void
stand_guard (Post *self, const sigset_t *caught)
{
  int exit_status;

  sigemptyset (&self->pending);
  while (is_needed (self))
    {
      struct timespec pause = { sigisemptyset (&self->pending), STARTING_POLL_NS };
      siginfo_t info;
      int number = sigtimedwait (caught, &info, &pause);

      /* What a terminal sends has reached the others already. */
      if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL)
        sigaddset (&self->pending, number);
      reap (self);
      pass_on (self);
      mind_the_time (self);
    }
  if (self->watcher_crashed && !g_atomic_int_get (&self->shared->is_starting)
      && !sigismember (&self->pending, SIGTERM) && !sigismember (&self->pending, SIGINT))
    return;
  exit_status = g_atomic_int_get (&self->shared->exit_status);
  _exit (exit_status >= 0 ? exit_status : stk_guard_get_exit_status (self->last_status));
}

StkGuard *
stk_guard_start (void)
{
  StkGuard *self = mmap (NULL, sizeof *self, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
                         0);
  Post post = { self, .deadline = g_get_monotonic_time () + START_PATIENCE };
  sigset_t caught, before;

  if (self == MAP_FAILED)
    return NULL;
  self->exit_status = -1;
  sigemptyset (&caught);
  sigaddset (&caught, SIGCHLD);
  for (guint i = 0; i < G_N_ELEMENTS (passed_signals); i++)
    sigaddset (&caught, passed_signals[i]);
  sigprocmask (SIG_BLOCK, &caught, &before);
  signal (SIGCHLD, SIG_DFL);
  prctl (PR_SET_CHILD_SUBREAPER, 1);

  post.watcher = fork ();
  if (post.watcher > 0)
    stand_guard (&post, &caught);
  prctl (PR_SET_CHILD_SUBREAPER, 0);
  sigprocmask (SIG_SETMASK, &before, NULL);
  return post.watcher == 0 ? self : NULL;
}

void
stk_guard_note_starting (StkGuard *self)
{
  if (self != NULL)
    g_atomic_int_set (&self->is_starting, TRUE);
}

void
stk_guard_set_command (StkGuard *self, int pid)
{
  if (self != NULL)
    g_atomic_int_set (&self->command, pid);
}

void
stk_guard_note_end (StkGuard *self, int wait_status)
{
  if (self != NULL)
    g_atomic_int_set (&self->exit_status, stk_guard_get_exit_status (wait_status));
}

int
stk_guard_exec (StkGuard *self, const char *const *argv)
{
  g_return_val_if_fail (argv != NULL && argv[0] != NULL, EINVAL);

  signal (SIGPIPE, SIG_DFL);
  stk_guard_note_starting (self);
  stk_guard_set_command (self, getpid ());
  execvp (argv[0], (char *const *) argv);
  return errno;
}

#include "host/transport/terminal.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/* GLib tells when a child ends, but not when it stops. */
#define LOOK_EVERY_MS 50

#define OFFER_KEY "stk-terminal-offer"

typedef struct
{
  pid_t group;
  guint timer;
  struct termios modes; /* from before the loan: a password prompt turns the echo off */
} Offer;

static Offer *borrower;

static int
get_terminal (void)
{
  static int terminal = -1;

  if (terminal < 0)
    terminal = open ("/dev/tty", O_RDONLY | O_CLOEXEC);
  return terminal;
}

gboolean
stk_terminal_is_ours (void)
{
  return borrower != NULL || (get_terminal () >= 0 && tcgetpgrp (get_terminal ()) == getpgrp ());
}

gboolean
stk_terminal_is_lent (void)
{
  return borrower != NULL;
}

static gboolean
is_stopped (const Offer *self)
{
  siginfo_t info = { 0 };

  return waitid (P_PID, self->group, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

static gboolean
on_look (gpointer user_data)
{
  Offer *self = user_data;

  if (!is_stopped (self))
    return G_SOURCE_CONTINUE;
  if (borrower == NULL && stk_terminal_is_ours () && tcgetattr (get_terminal (), &self->modes) == 0
      && tcsetpgrp (get_terminal (), self->group) == 0)
    borrower = self;
  if (borrower == self)
    killpg (self->group, SIGCONT);
  return G_SOURCE_CONTINUE;
}

static void
end_loan (void)
{
  sigset_t stop, before;

  /* Else the kernel would stop the app, which is in the background. */
  sigemptyset (&stop);
  sigaddset (&stop, SIGTTOU);
  pthread_sigmask (SIG_BLOCK, &stop, &before);
  if (tcgetpgrp (get_terminal ()) == borrower->group)
    {
      tcsetpgrp (get_terminal (), getpgrp ());
      tcsetattr (get_terminal (), TCSANOW, &borrower->modes);
    }
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  borrower = NULL;
}

void
stk_terminal_offer (GSubprocess *process)
{
  const char *pid;
  Offer *self;

  g_return_if_fail (G_IS_SUBPROCESS (process));

  if ((pid = g_subprocess_get_identifier (process)) == NULL)
    return;
  self = g_new0 (Offer, 1);
  self->group = (pid_t) g_ascii_strtoll (pid, NULL, 10);
  self->timer = g_timeout_add (LOOK_EVERY_MS, on_look, self);
  g_object_set_data (G_OBJECT (process), OFFER_KEY, self);
}

void
stk_terminal_take_back (GSubprocess *process)
{
  g_autofree Offer *self = NULL;

  g_return_if_fail (G_IS_SUBPROCESS (process));

  if ((self = g_object_steal_data (G_OBJECT (process), OFFER_KEY)) == NULL)
    return;
  g_source_remove (self->timer);
  /* It is given up, and no other signal would reach it. */
  if (is_stopped (self))
    killpg (self->group, SIGKILL);
  if (borrower != self)
    return;
  end_loan ();

  /* Ctrl-C at its prompt was meant for the app too. */
  if (g_subprocess_get_identifier (process) == NULL && g_subprocess_get_if_signaled (process)
      && g_subprocess_get_term_sig (process) == SIGINT)
    killpg (0, SIGINT);
}

#include "spares.h"

#include "agent/spare.h"
#include "contract.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#define EXIT_CANNOT_RUN 126

static _Noreturn void
become_sampler (int orders)
{
  static char text[STK_SPARE_MAX_ORDER];
  char *words[STK_SPARE_MAX_WORDS + 1] = { NULL };
  int fds[STK_SPARE_N_FDS];
  ssize_t size = stk_receive_fds (orders, text, sizeof text - 1, fds, STK_SPARE_N_FDS);
  pid_t pid = getpid ();
  sigset_t none;

  if (size <= 0)
    _exit (EXIT_SUCCESS);
  for (ssize_t at = 0, n = 0; at < size && n < STK_SPARE_MAX_WORDS;
       at += (ssize_t) strlen (text + at) + 1)
    words[n++] = text + at;

  /* The kernel lets a paused target go on when the sampler dies. */
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  setpgid (0, 0);
  if (write (orders, &pid, sizeof pid) < 0)
    _exit (EXIT_CANNOT_RUN);

  /* Ignoring a signal drops it, if the terminal has sent one meanwhile. */
  for (int number = 1; number < SIGRTMIN; number++)
    {
      signal (number, SIG_IGN);
      signal (number, SIG_DFL);
    }
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  for (int i = 0; i < STK_SPARE_N_FDS; i++)
    dup2 (fds[i], STDOUT_FILENO + i);
  execv (words[0], words + 1);
  perror (words[0]);
  _exit (EXIT_CANNOT_RUN);
}

/* `above` ends when the spare above this one is used up. */
static _Noreturn void
stand_by (int orders, int above)
{
  int nothing = open ("/dev/null", O_RDWR | O_CLOEXEC);
  char byte;

  /* The command's streams must end when it does. */
  for (int fd = STDIN_FILENO; fd <= STK_RUN_FD_DRAIN; fd++)
    dup2 (nothing, fd);
  while (above >= 0 && read (above, &byte, 1) > 0)
    continue;
  become_sampler (orders);
}

void
spares_start (int orders, int count)
{
  int above = -1;

  for (int i = 0; i < count; i++)
    {
      int below[2];
      pid_t child;

      if (pipe2 (below, O_CLOEXEC) != 0 || (child = fork ()) < 0)
        break;
      if (child > 0)
        stand_by (orders, above);
      close (below[1]);
      close (above);
      above = below[0];
    }
  close (orders);
}

#include "host/spawn.h"

#include "host/launcher.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum
{
  LEAVE_TERMINAL = 1 << 0,
  IGNORE_TERMINAL_SIGNALS = 1 << 1,
  END_WITH_APP = 1 << 2,
};

static void
set_up_child (gpointer data)
{
  guint flags = GPOINTER_TO_UINT (data);

  if (flags & LEAVE_TERMINAL)
    setsid ();
  if (flags & IGNORE_TERMINAL_SIGNALS)
    {
      signal (SIGINT, SIG_IGN);
      signal (SIGHUP, SIG_IGN);
    }
  if (flags & END_WITH_APP)
    prctl (PR_SET_PDEATHSIG, SIGTERM);
}

static gboolean
has_the_terminal (void)
{
  int terminal = open ("/dev/tty", O_RDONLY | O_CLOEXEC);
  gboolean in_front = terminal >= 0 && tcgetpgrp (terminal) == getpgrp ();

  if (terminal >= 0)
    close (terminal);
  return in_front;
}

GSubprocess *
stk_spawn_for_host (GSubprocessLauncher *launcher, const char *const *argv, StkPrompt prompt,
                    GError **error)
{
  static const char *const askpass[] = { "SSH_ASKPASS_REQUIRE=force", NULL };
  gboolean is_ssh = g_str_equal (argv[0], "ssh");
  gboolean is_polkit = g_str_equal (argv[0], "pkexec") || g_str_equal (argv[0], "pkttyagent");
  /* An ssh that stays in the process group dies of a SIGTERM to it, and loses the samples. */
  gboolean may_ask = prompt == STK_PROMPT_TERMINAL
                     && (is_polkit || (is_ssh && has_the_terminal ()));
  guint flags = may_ask ? 0 : LEAVE_TERMINAL;

  /* pkexec needs no such help: the agent that it becomes holds back those signals itself. */
  if (may_ask && is_ssh)
    flags |= IGNORE_TERMINAL_SIGNALS;
  /* The agent, which is named by its path, sees its input end. A tool may be waiting for a host. */
  if (!g_path_is_absolute (argv[0]))
    flags |= END_WITH_APP;
  g_subprocess_launcher_set_child_setup (launcher, set_up_child, GUINT_TO_POINTER (flags), NULL);
  return stk_launcher_spawn (launcher, argv, NULL, is_ssh && !may_ask ? askpass : NULL,
                             STDERR_FILENO, error);
}

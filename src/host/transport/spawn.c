#include "host/transport/spawn.h"

#include "base/paths.h"
#include "host/transport/launcher.h"
#include "host/transport/terminal.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum
{
  LEAVE_TERMINAL = 1 << 0,
  LEAVE_GROUP = 1 << 1,
  END_WITH_APP = 1 << 2,
};

static void
set_up_child (gpointer data)
{
  guint flags = GPOINTER_TO_UINT (data);

  if (flags & LEAVE_TERMINAL)
    setsid ();
  if (flags & LEAVE_GROUP)
    setpgid (0, 0);
  if (flags & END_WITH_APP)
    prctl (PR_SET_PDEATHSIG, SIGTERM);
}

GSubprocess *
stk_spawn_for_host (GSubprocessLauncher *launcher, const char *const *argv, StkPrompt prompt,
                    GError **error)
{
  static const char *const askpass[] = { "SSH_ASKPASS_REQUIRE=force", NULL };
  gboolean is_ssh;
  gboolean is_polkit;
  gboolean may_ask;
  guint flags;
  GSubprocess *process;

  g_return_val_if_fail (G_IS_SUBPROCESS_LAUNCHER (launcher), NULL);
  g_return_val_if_fail (argv != NULL && argv[0] != NULL, NULL);

  is_ssh = g_str_equal (argv[0], "ssh");
  is_polkit = g_str_equal (argv[0], "pkexec") || g_str_equal (argv[0], "pkttyagent");
  /* Flatpak starts programs on the host without a terminal. */
  may_ask = prompt == STK_PROMPT_TERMINAL && !stk_in_flatpak ()
            && (is_polkit || (is_ssh && stk_terminal_is_ours ()));
  flags = may_ask ? 0 : LEAVE_TERMINAL;

  /* In the app's process group, ssh would end on Ctrl-C or SIGTERM, before the samples arrive. The
   * agent that pkexec becomes holds back such signals itself. */
  if (may_ask && is_ssh)
    flags |= LEAVE_GROUP;
  /* The agent, which is named by its path, sees its input end. A tool may be waiting for a host. */
  if (!g_path_is_absolute (argv[0]))
    flags |= END_WITH_APP;
  g_subprocess_launcher_set_child_setup (launcher, set_up_child, GUINT_TO_POINTER (flags), NULL);
  process = stk_launcher_spawn (launcher, argv, NULL, is_ssh && !may_ask ? askpass : NULL,
                                STDERR_FILENO, error);
  if (process != NULL && (flags & LEAVE_GROUP))
    stk_terminal_offer (process);
  return process;
}

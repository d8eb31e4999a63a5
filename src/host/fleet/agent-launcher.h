/* Starts the agents of one fleet: here, elsewhere or as root, and only a few remote ones at once.
 */
#pragma once

#include "host/wire/agent.h"

/* sshd starts to drop connections when more than 10 are logging in, and a login node gets them all.
 */
#define STK_MAX_CONNECTING 8

#define STK_TYPE_AGENT_LAUNCHER (stk_agent_launcher_get_type ())
G_DECLARE_FINAL_TYPE (StkAgentLauncher, stk_agent_launcher, STK, AGENT_LAUNCHER, GObject)

/* `sampler_path` is as for stk_fleet_new(). */
StkAgentLauncher *stk_agent_launcher_new (const char *sampler_path, StkPrompt prompt);
/* Starts nothing: its one agent is at the other end of `socket`, which it takes over. */
StkAgentLauncher *stk_agent_launcher_new_for_socket (int socket);
StkPrompt stk_agent_launcher_get_prompt (StkAgentLauncher *self);

/* Whether a host is slow for a known reason: files are being copied to it, or ssh asks a question.
 */
gboolean stk_agent_launcher_is_busy (StkAgentLauncher *self);

/* The user's choice, or NULL. */
const char *stk_agent_launcher_get_sampler_path (StkAgentLauncher *self);

/* With `user`, the agent that runs on that host already, the new one is root. */
void stk_agent_launcher_launch_async (StkAgentLauncher *self, const StkHostAddress *route,
                                      const char *host, StkAgent *user, GCancellable *cancellable,
                                      GAsyncReadyCallback callback, gpointer user_data);
StkAgent *stk_agent_launcher_launch_finish (StkAgentLauncher *self, GAsyncResult *result,
                                            GError **error);

/* Starts the programs that lead to an agent. */
#pragma once

#include "host/transport/address.h"

/* Spawns a route's command, or pkexec, so that it can ask its questions as `prompt` says and
 * outlives a Ctrl-C that is meant for the app. Call stk_terminal_take_back() when it has answered
 * or ended. */
GSubprocess *stk_spawn_for_host (GSubprocessLauncher *launcher, const char *const *argv,
                                 StkPrompt prompt, GError **error);

/* Starts the agents of one fleet: here, elsewhere or as root, and only a few remote ones at once.
 */
#pragma once

#include "host/agent.h"

#define STK_TYPE_DIALER (stk_dialer_get_type ())
G_DECLARE_FINAL_TYPE (StkDialer, stk_dialer, STK, DIALER, GObject)

/* `py_spy` is as for stk_fleet_new(). */
StkDialer *stk_dialer_new (const char *py_spy, StkPrompt prompt);
/* Starts nothing: its one agent is at the other end of `socket`, which it takes over. */
StkDialer *stk_dialer_new_for_socket (int socket);
StkPrompt stk_dialer_get_prompt (StkDialer *self);

/* The user's choice, or NULL. */
const char *stk_dialer_get_py_spy (StkDialer *self);

/* With `user`, the agent that runs on that host already, the new one is root. */
void stk_dialer_dial_async (StkDialer *self, const StkRoute *route, const char *host,
                            StkAgent *user, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data);
StkAgent *stk_dialer_dial_finish (StkDialer *self, GAsyncResult *result, GError **error);

/* The side of a host that its source and fleet use.
 *
 * Signal "listed" (void): stk_host_get_processes() is new. */
#pragma once

#include "host/fleet/agent-launcher.h"
#include "host/fleet/types.h"

StkHost *stk_host_new (const char *name, const StkHostAddress *route);
const StkHostAddress *stk_host_get_route (StkHost *self);

/* Locks, and starts a new agent. The one before serves runs until then, and finishes its own. */
void stk_host_connect (StkHost *self, StkAgentLauncher *launcher);

/* Ends its agents for good. */
void stk_host_close (StkHost *self);

/* Fails the listings that wait for it. It goes on connecting, and then lists by itself. */
void stk_host_set_late (StkHost *self);

/* As stk_agent_launcher_is_busy(). */
gboolean stk_host_launcher_is_busy (StkHost *self);

/* Waits while it is connecting. Calls may overlap; each gets a listing that began after it. */
void stk_host_list_async (StkHost *self, GAsyncReadyCallback callback, gpointer user_data);
gboolean stk_host_list_finish (StkHost *self, GAsyncResult *result, GError **error);

/* Succeeds at once if it is unlocked, or root anyway. */
void stk_host_unlock_async (StkHost *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data);
gboolean stk_host_unlock_finish (StkHost *self, GAsyncResult *result, GError **error);
void stk_host_lock (StkHost *self);

/* For tests. */
void stk_host_set_idle_seconds (StkHost *self, guint seconds);

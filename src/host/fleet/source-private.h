/* The side of a source that its fleet uses.
 *
 * Signal "listed" (void): the processes of one of its hosts are new. */
#pragma once

#include "host/fleet/agent-launcher.h"
#include "host/fleet/types.h"

/* The source keeps its hosts in `by_name`, which all sources of a fleet share. */
StkSource *stk_source_new (const char *address, GHashTable *by_name, GError **error);

/* Looks for its hosts again, and connects those that are new or have failed, or with `all` each. */
void stk_source_connect (StkSource *self, StkAgentLauncher *launcher, gboolean all);
void stk_source_close (StkSource *self);

/* Finishes when it is not looking for its hosts. */
void stk_source_wait_async (StkSource *self, GAsyncReadyCallback callback, gpointer user_data);

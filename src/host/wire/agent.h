/* One running agent: what it said about its host, its latest listing, and the calls to it. It ends
 * when it is released and its calls are done.
 *
 * Signal "changed" (void): the information changed.
 * Signal "lost" (const GError *). */
#pragma once

#include "host/wire/connection.h"
#include "host/wire/listing.h"
#include "host/wire/run.h"

#define STK_TYPE_AGENT (stk_agent_get_type ())
G_DECLARE_FINAL_TYPE (StkAgent, stk_agent, STK, AGENT, GObject)

/* Says hello on a connection that was just opened. */
void stk_agent_new_async (StkConnection *connection, const char *host, gboolean is_local,
                          GAsyncReadyCallback callback, gpointer user_data);
StkAgent *stk_agent_new_finish (GAsyncResult *result, GError **error);
void stk_agent_close (StkAgent *self);

const StkHostInfo *stk_agent_get_info (StkAgent *self);

/* NULL before the first. */
const StkListing *stk_agent_get_listing (StkAgent *self);

/* One at a time. */
void stk_agent_list_async (StkAgent *self, GAsyncReadyCallback callback, gpointer user_data);
gboolean stk_agent_list_finish (StkAgent *self, GAsyncResult *result, GError **error);

/* As stk_host_run_async(), but `started` has data of its own. */
void stk_agent_run_async (StkAgent *self, const StkProcess *process, const StkRunOptions *options,
                          StkRunStartedFunc started, gpointer started_data, GCancellable *stop,
                          GAsyncReadyCallback callback, gpointer user_data);
StkRunResult *stk_agent_run_finish (StkAgent *self, GAsyncResult *result, GError **error);

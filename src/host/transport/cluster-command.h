/* Asks a cluster's own command a question. */
#pragma once

#include "host/transport/address.h"

/* For a question that the search for hosts cannot do without. */
#define STK_CLUSTER_PATIENCE_SECONDS 60

/* Runs `argv` as stk_host_address_dup_command() says, for at most `patience` seconds. */
void stk_cluster_command_run_async (const StkHostAddress *cluster, const char *const *argv,
                                    StkPrompt prompt, guint patience, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer user_data);

/* The lines of its output that are not blank; NULL with STK_HOST_ERROR. */
GStrv stk_cluster_command_run_finish (GAsyncResult *result, GError **error);

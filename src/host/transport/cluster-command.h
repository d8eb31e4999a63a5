/* Asks a cluster's own command a question. */
#pragma once

#include "host/transport/address.h"

/* Runs `argv` here or, unless it is NULL, on the SSH destination `login`. */
void stk_cluster_command_run_async (const char *login, const char *const *argv, StkPrompt prompt,
                                    GCancellable *cancellable, GAsyncReadyCallback callback,
                                    gpointer user_data);

/* The lines of its output that are not blank; NULL with STK_HOST_ERROR. */
GStrv stk_cluster_command_run_finish (GAsyncResult *result, GError **error);

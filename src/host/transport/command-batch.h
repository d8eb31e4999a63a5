/* Runs many of a cluster's commands, a few at a time. */
#pragma once

#include "host/transport/address.h"

typedef struct
{
  GStrv lines; /* its output; NULL if it failed */
  GError *error;
} StkCommandAnswer;

/* `commands` holds a GStrv for each, and may be empty. The rest is as for
 * stk_cluster_command_run_async(). */
void stk_command_batch_run_async (const StkHostAddress *cluster, GPtrArray *commands,
                                  StkPrompt prompt, guint patience, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data);

/* A StkCommandAnswer for each command. NULL only if it was cancelled. */
GArray *stk_command_batch_run_finish (GAsyncResult *result, GError **error);

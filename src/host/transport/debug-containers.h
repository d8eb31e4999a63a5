/* Adds ephemeral debug containers to pods. Kubernetes cannot remove one again, so this runs only
 * when the user has asked for it. */
#pragma once

#include "host/transport/address.h"

/* `hosts` holds a StkHostAddress for each container, and `pods` the StkPod that they are in. Sets
 * the `debugger` of each host, adding one where there is none, and waits until all of them run. */
void stk_debug_containers_add_async (const StkHostAddress *source, GPtrArray *hosts,
                                     GPtrArray *pods, StkPrompt prompt, GCancellable *cancellable,
                                     GAsyncReadyCallback callback, gpointer user_data);
gboolean stk_debug_containers_add_finish (GAsyncResult *result, GError **error);

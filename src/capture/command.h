/* Records a command from its start, with its child processes. */
#pragma once

#include "capture/launch.h"
#include "host/fleet.h"
#include "report/writer.h"

/* Starts it with the py-spy of the local host, which must have been listed. */
StkLaunch *stk_command_start (StkFleet *fleet, const StkRecordOptions *options,
                              const char *const *argv, const char *folder, gboolean capture,
                              GError **error);

/* Call it right after the start. Waits for the command's end, the duration or `stop`. */
void stk_command_follow_async (StkFleet *fleet, StkLaunch *launch, const StkRecordOptions *options,
                               const char *const *argv, GCancellable *stop,
                               GAsyncReadyCallback callback, gpointer user_data);

/* The draft tells each process's outcome. It fails only with NOT_STARTED. */
StkDraft *stk_command_follow_finish (GAsyncResult *result, GError **error);

/* Records a command from its start, with every Python process that it starts. */
#pragma once

#include "model/capture.h"
#include "record/command/launch.h"
#include "samplers/options.h"
#include "store/spool.h"

/* Starts it with the py-spy of the local host, which must have been listed. */
StkLaunch *stk_command_start (StkFleet *fleet, const StkRecordOptions *options,
                              const char *const *argv, const char *folder, gboolean capture_output,
                              GError **error);

/* Call it right after the start. Waits for the command's end, the duration or `stop`. */
void stk_command_follow_async (StkFleet *fleet, StkLaunch *launch, const StkRecordOptions *options,
                               StkSpool *spool, const char *const *argv, GCancellable *stop,
                               GAsyncReadyCallback callback, gpointer user_data);
/* The capture tells each process's outcome. It fails only with NOT_STARTED. */
StkCapture *stk_command_follow_finish (GAsyncResult *result, GError **error);

/* A translated sentence on how it ended, or that it runs on. */
char *stk_command_describe_end (StkLaunch *launch);

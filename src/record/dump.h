/* Takes every thread's stack from a set of processes at once. Main thread only. */
#pragma once

#include "host/fleet/fleet.h"
#include "model/capture.h"
#include "record/targets.h"

typedef enum
{
  STK_DUMP_NATIVE = 1 << 0, /* pauses each process for a moment */
  STK_DUMP_LOCALS = 1 << 1, /* values of local variables, secrets included */
  STK_DUMP_ONLY_EXTERNAL = 1 << 2,
  STK_DUMP_ONLY_PROBE = 1 << 3,
} StkDumpFlags;

void stk_dump_take_async (StkFleet *fleet, StkTargets *targets, StkDumpFlags flags,
                          GCancellable *cancellable, GAsyncReadyCallback callback,
                          gpointer user_data);

/* One process for each target. One that failed has no `dump`, and its facts hold the outcome. If
 * all failed: NULL with STK_RECORD_ERROR, or STK_HOST_ERROR (PROGRAM_MISSING). */
StkCapture *stk_dump_take_finish (GAsyncResult *result, GError **error);

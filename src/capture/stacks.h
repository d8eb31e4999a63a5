/* Takes every thread's stack from a set of processes at once. Main thread only. */
#pragma once

#include "capture/targets.h"
#include "host/fleet.h"
#include "profile/evidence.h"

typedef enum
{
  STK_STACKS_NATIVE = 1 << 0, /* pauses each process for a moment */
  STK_STACKS_LOCALS = 1 << 1, /* values of local variables, secrets included */
} StkStacksFlags;

void stk_stacks_take_async (StkFleet *fleet, StkTargets *targets, StkStacksFlags flags,
                            GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data);

/* One subject for each target. One that failed has no `dump`, and its facts hold the outcome. If
 * all failed: NULL with STK_CAPTURE_ERROR, or STK_HOST_ERROR (PY_SPY_MISSING). */
StkEvidence *stk_stacks_take_finish (GAsyncResult *result, GError **error);

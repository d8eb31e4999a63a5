/* The samples of a live view: for each process their sum so far, and the recent slices. Any thread
 * may call these. */
#pragma once

#include "model/capture.h"

typedef struct StkRollingBuffer StkRollingBuffer;

/* It keeps the slices of the last `max_window` seconds. */
StkRollingBuffer *stk_rolling_buffer_new (guint n_processes, double max_window);
StkRollingBuffer *stk_rolling_buffer_ref (StkRollingBuffer *self);
void stk_rolling_buffer_unref (StkRollingBuffer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkRollingBuffer, stk_rolling_buffer_unref)

/* Takes over one short recording of a process, which ended `end` seconds into the watching.
 * `profile` is NULL if it had no samples. */
void stk_rolling_buffer_add (StkRollingBuffer *self, guint process, double end, StkProfile *profile,
                             StkRecordedProcess *measured);

/* Adds the samples, times and counts of the last `window` seconds, or of all for 0, to the
 * processes of `capture`, which has one for each process. */
void stk_rolling_buffer_fill (StkRollingBuffer *self, double window, StkCapture *capture);

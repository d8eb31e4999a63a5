/* Cuts what is new in a history into slices for a rolling buffer. */
#pragma once

#include "record/live/rolling-buffer.h"
#include "record/watch/history.h"

#include <gio/gio.h>

typedef struct StkTraceSlicer StkTraceSlicer;

/* `processes` are the buffer's StkProcess, in its order. */
StkTraceSlicer *stk_trace_slicer_new (StkHistory *history, GPtrArray *processes,
                                      StkRollingBuffer *buffer);
void stk_trace_slicer_unref (StkTraceSlicer *self);

/* `end` is the time on the buffer's clock. It gives FALSE only if cancelled. One at a time. */
void stk_trace_slicer_cut_async (StkTraceSlicer *self, double end, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer user_data);
gboolean stk_trace_slicer_cut_finish (GAsyncResult *result);

/* The buffer's work, on another thread. */
#pragma once

#include "record/live/rolling-buffer.h"
#include "samplers/run.h"

/* Takes `run` over, and adds its samples, each as `scale`. It gives FALSE only if cancelled. */
void stk_rolling_buffer_enter_async (StkRollingBuffer *self, guint process, double end,
                                     double scale, StkSamplerRun *run, GCancellable *cancellable,
                                     GAsyncReadyCallback callback, gpointer user_data);
gboolean stk_rolling_buffer_enter_finish (GAsyncResult *result);

/* stk_rolling_buffer_fill(). It gives a new reference to `capture`. */
void stk_rolling_buffer_gather_async (StkRollingBuffer *self, double window, StkCapture *capture,
                                      GAsyncReadyCallback callback, gpointer user_data);
StkCapture *stk_rolling_buffer_gather_finish (GAsyncResult *result);

/* The live view's source: the probe's stream, or else py-spy's short recordings back to back. Main
 * thread only. It samples from its creation until it is paused or released, and its memory does not
 * grow with time.
 *
 * Signal "changed" (void): there are new samples (about once a second), or it has ended. */
#pragma once

#include "host/fleet/fleet.h"
#include "model/capture.h"
#include "record/targets.h"
#include "samplers/options.h"

/* The longest window of recent seconds. */
#define STK_LIVE_MAX_WINDOW 60

#define STK_TYPE_LIVE (stk_live_get_type ())
G_DECLARE_FINAL_TYPE (StkLive, stk_live, STK, LIVE, GObject)

/* The options' `duration` and `svg_record` are ignored. */
StkLive *stk_live_new (StkFleet *fleet, StkTargets *targets, const StkRecordOptions *options);

/* While it is paused, no sampler runs. */
void stk_live_set_paused (StkLive *self, gboolean paused);

/* Forgets all samples so far. */
void stk_live_reset (StkLive *self);

/* Set (STK_RECORD_ERROR or STK_HOST_ERROR) once no process is left to watch; else NULL. The
 * samples stay. For single processes that dropped out, see stk_failures_describe() of a snapshot.
 */
const GError *stk_live_get_error (StkLive *self);

/* The probe's traces of the last `window` seconds or a few more, which have times and counters. The
 * capture can be saved as it is, or read with stk_excerpt_read(). NULL if py-spy samples a process.
 */
StkCapture *stk_live_dup_excerpt (StkLive *self, guint window);

/* Gathers the last `window` seconds of sampling, or everything so far for 0, on another thread. */
void stk_live_snapshot_async (StkLive *self, guint window, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data);

/* One process for each target, counted in samples, without their order; the profile's `interval`
 * turns samples into seconds. Save it with stk_capture_write_async(). It fails only if cancelled.
 */
StkCapture *stk_live_snapshot_finish (StkLive *self, GAsyncResult *result, GError **error);

/* The live view's source: short recordings back to back. Main thread only. It samples from its
 * creation until it is paused or released, and its memory does not grow with time.
 *
 * Signal "changed" (void): there are new samples (about once a second), or it has ended. */
#pragma once

#include "capture/options.h"
#include "capture/targets.h"
#include "host/fleet.h"
#include "profile/evidence.h"

/* The longest window of recent seconds. */
#define STK_WATCH_MAX_WINDOW 60

#define STK_TYPE_WATCH (stk_watch_get_type ())
G_DECLARE_FINAL_TYPE (StkWatch, stk_watch, STK, WATCH, GObject)

/* The options' `duration` and `svg_record` are ignored. */
StkWatch *stk_watch_new (StkFleet *fleet, StkTargets *targets, const StkRecordOptions *options);

/* While it is paused, no py-spy runs. */
void stk_watch_set_paused (StkWatch *self, gboolean paused);

/* Forgets all samples so far. */
void stk_watch_reset (StkWatch *self);

/* Set (STK_CAPTURE_ERROR or STK_HOST_ERROR) once no process is left to watch; else NULL. The
 * samples stay. For single processes that dropped out, see stk_result_dup_failures() of a snapshot.
 */
const GError *stk_watch_get_error (StkWatch *self);

/* Gathers the last `window` seconds of sampling, or everything so far for 0, on another thread. */
void stk_watch_snapshot_async (StkWatch *self, guint window, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data);

/* One subject for each target, counted in samples, without their order; the profile's `interval`
 * turns samples into seconds. Save it with stk_result_save_async(). It fails only if cancelled. */
StkEvidence *stk_watch_snapshot_finish (StkWatch *self, GAsyncResult *result, GError **error);

/* Decides when a running job is worth a report. Each sample is read once by a cheap search for
 * pauses; only what that finds is looked at closely. One thread at a time may use it. */
#pragma once

#include "analysis/episodes/alarm.h"

typedef struct StkLookout StkLookout;

/* `stall` is how long no progress is a problem, and `past` reaches back `history` seconds. */
StkLookout *stk_lookout_new (StkPast past, double stall, double history);
void stk_lookout_free (StkLookout *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkLookout, stk_lookout_free)

/* In the order of time. */
void stk_lookout_note_exit (StkLookout *self, const StkExitNote *note);

/* Call it every few seconds. Gives StkAlarm. With `last`, nothing waits for more evidence. */
GArray *stk_lookout_look (StkLookout *self, double now, gboolean last);

/* The episode could not be saved, so the next one like it is new. */
void stk_lookout_forget (StkLookout *self, guint serial);

/* The samples of a live view: for each process their sum so far, and the recent slices. Any thread
 * may call these. */
#pragma once

#include "profile/evidence.h"

typedef struct StkTally StkTally;

/* It keeps the slices of the last `max_window` seconds. */
StkTally *stk_tally_new (guint n_processes, double max_window);
StkTally *stk_tally_ref (StkTally *self);
void stk_tally_unref (StkTally *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkTally, stk_tally_unref)

/* Takes over one short recording of a process, which ended `end` seconds into the watching.
 * `profile` is NULL if it had no samples. */
void stk_tally_add (StkTally *self, guint process, double end, StkProfile *profile,
                    StkFacts *measured);

/* Adds the samples, times and counts of the last `window` seconds, or of all for 0, to the subjects
 * of `evidence`, which has one for each process. */
void stk_tally_fill (StkTally *self, double window, StkEvidence *evidence);

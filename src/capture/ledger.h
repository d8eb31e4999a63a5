/* The samples of a live view: for each process their sum so far, and the recent slices. Any thread
 * may call these. */
#pragma once

#include "profile/evidence.h"

typedef struct StkLedger StkLedger;

/* It keeps the slices of the last `max_window` seconds. */
StkLedger *stk_ledger_new (guint n_processes, double max_window);
StkLedger *stk_ledger_ref (StkLedger *self);
void stk_ledger_unref (StkLedger *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkLedger, stk_ledger_unref)

/* Takes over one short recording of a process, which ended `end` seconds into the watching.
 * `profile` is NULL if it had no samples. */
void stk_ledger_add (StkLedger *self, guint process, double end, StkProfile *profile,
                     StkFacts *measured);

/* Adds the samples, times and counts of the last `window` seconds, or of all for 0, to the subjects
 * of `evidence`, which has one for each process. */
void stk_ledger_fill (StkLedger *self, double window, StkEvidence *evidence);

/* The ledger's work, on another thread. */
#pragma once

#include "capture/attempt.h"
#include "capture/ledger.h"

/* Takes `attempt` over, reads its record, and adds it. It gives FALSE only if cancelled. */
void stk_ledger_enter_async (StkLedger *self, guint process, double end, StkAttempt *attempt,
                             GCancellable *cancellable, GAsyncReadyCallback callback,
                             gpointer user_data);
gboolean stk_ledger_enter_finish (GAsyncResult *result);

/* stk_ledger_fill(). It gives a new reference to `evidence`. */
void stk_ledger_gather_async (StkLedger *self, double window, StkEvidence *evidence,
                              GAsyncReadyCallback callback, gpointer user_data);
StkEvidence *stk_ledger_gather_finish (GAsyncResult *result);

/* A gate is a line at which a thread waits for something whose holder the probe cannot name: a
 * database's row, a connection, or a semaphore. */
#pragma once

#include "analysis/rules/standstill/impasse-search.h"

gboolean stk_is_at_gate (const StkWaiter *waiter);
gboolean stk_judge_gate (StkSearch *self, StkWaiter *root);

/* A lock that is waited for only briefly may be a signal between threads. That is unlikely when
 * threads stand at two different locks. */
void stk_judge_unknown_locks (StkSearch *self);

/* A database that sleeps on a query waits for another transaction. If just one thread of the job
 * stands anywhere else in the user's code, that transaction is likely to be its. */
void stk_judge_database_waits (StkSearch *self);

/* Runs the rules on a job's ranks now and then, and notices when some hold the others back in step
 * after step. That needs no past, so it also finds a rank that was slow from the start. */
#pragma once

#include "analysis/episodes/slowdown.h"

typedef struct StkSlowRanks StkSlowRanks;

/* It borrows all three. `past` reaches back `history` seconds. */
StkSlowRanks *stk_slow_ranks_new (StkAlarmBook *book, const StkPast *past, StkSlowdown *slowdown,
                                  double history);
void stk_slow_ranks_free (StkSlowRanks *self);

/* `news` has the processes that are sampled now. */
void stk_slow_ranks_look (StkSlowRanks *self, const StkCapture *news, double now);

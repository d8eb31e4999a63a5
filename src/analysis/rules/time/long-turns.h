/* A task that computes for long without an await. A server's other requests wait meanwhile, just as
 * they do for a blocking call. */
#pragma once

#include "analysis/rules/time/workload.h"

void stk_find_long_turns (const StkActivity *activity, const StkWorkload *workload,
                          GPtrArray *findings);

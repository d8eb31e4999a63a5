/* A line that makes many short requests to one service, such as a query for each row. Each wait is
 * too short to stand out, and the client's own work around it is part of the cost. */
#pragma once

#include "analysis/rules/time/workload.h"

/* Returns the function of the finding that it added, or STK_NONE. */
guint32 stk_find_round_trips (const StkActivity *activity, const StkWorkload *workload,
                              GPtrArray *findings);

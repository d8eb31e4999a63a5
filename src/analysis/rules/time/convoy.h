/* Threads that queue for one lock, or for the connections of one pool. */
#pragma once

#include "analysis/rules/time/workload.h"

/* `top` is the line at which they wait. FALSE if too few wait there for it to be a problem. */
gboolean stk_find_convoy (const StkActivity *activity, const StkWorkload *workload,
                          StkTallyItem top, GPtrArray *findings);

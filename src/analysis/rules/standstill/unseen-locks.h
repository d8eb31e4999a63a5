/* Deadlocks in processes that have no trace, where nothing says who holds a lock. */
#pragma once

#include "analysis/activity/activity.h"

void stk_find_unseen_deadlocks (StkActivity *activity, const StkPeers *peers, GPtrArray *findings);

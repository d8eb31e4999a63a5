/* Threads that are started all the time, and stay in one wait. */
#pragma once

#include "analysis/activity/activity.h"

void stk_find_piling_threads (StkActivity *activity, GPtrArray *findings);

/* The weakest sign of a stuck job, which needs no trace: nothing in it runs, while a thread waits
 * for others to finish or to take what it hands over. That is not waiting for work. */
#pragma once

#include "analysis/activity/activity.h"

void stk_find_all_waiting (StkActivity *activity, GPtrArray *findings);

/* Tasks of an event loop that queue for something, or that nothing will wake. They are suspended,
 * so no sample shows them; the dumps at a recording's two ends do. */
#pragma once

#include "analysis/activity/tasks.h"

/* Adds findings of the kinds stuck, deadlock and saturated. */
void stk_find_waiting_tasks (StkActivity *activity, GPtrArray *findings);

/* An event loop that hardly runs is idle only in a server. Otherwise this says what its tasks
 * await, and returns TRUE. */
gboolean stk_find_waiting_client (StkActivity *activity, StkProcessActivity *process,
                                  GPtrArray *findings);

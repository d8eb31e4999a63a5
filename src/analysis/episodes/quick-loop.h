/* Tells the pace of a loop whose steps are too short to time. A line that takes as long as ever in
 * each step gets a smaller share of the time as the steps grow, and the thread is woken less. */
#pragma once

#include "analysis/activity/activity.h"

/* Figures by name, as doubles, that fall when the loop slows down. It is empty unless the thread
 * worked all the time. */
GHashTable *stk_quick_loop_measure (const StkActivity *activity, const StkThreadActivity *thread);

/* How many times as long a step takes `now` as at the `usual` figures; 1 unless they agree that it
 * is at least `least`. */
double stk_quick_loop_compare (GHashTable *usual, GHashTable *now, double least);

/* A name for a stack that is the same in every profile. */
char *stk_dup_stack_name (const StkProfile *profile, guint32 node);

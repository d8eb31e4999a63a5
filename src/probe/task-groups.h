/* Suspended tasks and greenlets, with those that have the same stack merged. */
#pragma once

#include "probe/frames.h"

/* `name` may be "". */
void task_groups_add (StkTaskKind kind, const Stack *stack, StkTaskFlags flags, const char *name);
/* Whether the monotonic clock is still before `deadline`. If not, the counts are marked as cut. */
bool task_groups_have_time (int64_t deadline);
/* Writes them, and forgets them. */
void task_groups_write (void);

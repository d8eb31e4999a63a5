/* Suspended tasks and greenlets, with those that have the same stack merged. */
#pragma once

#include "probe/frames.h"

/* `ready` says that it could run, and waits only for its turn. `name` may be "". */
void task_groups_add (StkTaskKind kind, const Stack *stack, bool ready, const char *name);
/* Writes them, and forgets them. */
void task_groups_write (void);

/* The variables that tell a rank, as they are now. /proc has only those that the process started
 * with, and setproctitle wipes even these. No other variable is written. */
#pragma once

#include "probe/frames.h"

void environment_write (void);
/* torch.multiprocessing.spawn passes the rank as an argument, which goes by STK_SPAWN_INDEX. */
void environment_look_at_stack (const Stack *stack);

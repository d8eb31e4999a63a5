/* Who holds the lock on a file that a process waits for. */
#pragma once

#include "probe/contract.h"

#include <sys/types.h>

/* `process` is the waiter's folder in /proc, and `fd` the descriptor that it wants to lock. */
void file_locks_add_holders (int process, pid_t waiter, int32_t fd, StkWaitAnswer *answer);

/* asyncio's suspended tasks, each with the chain of coroutines that it awaits. */
#pragma once

#include <stdint.h>

/* Adds them to the task groups, until the monotonic clock reaches `deadline`. */
void tasks_find (int64_t deadline);

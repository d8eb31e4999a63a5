/* Finds out what a blocked thread waits on. The agent looks up descriptors and children, and its
 * answers come a moment later. */
#pragma once

#include "probe/threads.h"

/* Fills in the wait of a new sample, for now from the last answer about the same call. */
void waits_describe (Thread *thread);
/* Asks again about a wait that lasts, since its other end may change. */
void waits_ask_again (Thread *thread);
/* Applies the answers that have come. */
void waits_collect (void);
/* Waits until every thread has its answer, or until `deadline`. */
void waits_finish (int64_t deadline);
/* The WAIT of a connection that the target still holds though its peer has closed it; or 0. */
Id waits_find_closed (int64_t deadline);

/* The kernel calls a thread "running" both on a core and in the queue for one. */
#pragma once

#include "probe/threads.h"

/* Call it before the probe is confined. */
void cores_open (void);
/* Call it when the probe wakes. */
void cores_begin_tick (void);
/* For a thread that is not blocked, and whose clocks have just been read. */
bool cores_is_queued (Thread *thread);

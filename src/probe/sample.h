/* One look at one thread: its stack and its state. */
#pragma once

#include "probe/threads.h"

/* Renews `thread->sample` unless the thread has stayed as it was. `force` renews it in any case. */
void sample_take (Thread *thread, bool force);
/* The same for the threads that can have changed. Of many idle ones, each tick looks at a few. */
void sample_all (bool force);
/* Takes the threads that are waiting to have waited for long, until they are seen to run. */
void sample_presume_dormant (void);
/* Writes the changes. They hold for `length` ticks, which begin after `skipped` unobserved ones. */
void sample_write_tick (uint64_t skipped, uint64_t length);
/* The THREAD in the trace. */
Id sample_define_thread (const Thread *thread);

/* Suspended greenlets, such as gevent's. */
#pragma once

#include <stdint.h>

/* Adds them to the task groups, until the monotonic clock reaches `deadline`. */
void greenlets_find (int64_t deadline);

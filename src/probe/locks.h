/* Who holds the Python lock that a thread waits for, or which thread it joins. */
#pragma once

#include <stdint.h>

/* Completes the samples of the threads that wait for one, until the monotonic clock reaches
 * `until`. */
void locks_find_holders (int64_t until);

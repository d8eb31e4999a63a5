/* Reading every socket or every descriptor of a host is slow, so those tables are kept, and renewed
 * only while that takes a small part of the time. For one thread at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether a table that was read at `read_at` (0 for never) may be read again. Then call the next.
 */
bool budget_begin (int64_t read_at, int64_t least_age_ms);
void budget_end (void);

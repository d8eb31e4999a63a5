/* The recent part of one process's trace. It begins with a START, so it can be read by itself. */
#pragma once

#include <glib.h>

typedef struct StkRing StkRing;

StkRing *stk_ring_new (void);
void stk_ring_free (StkRing *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkRing, stk_ring_free)

/* `data` need not end with a chunk. */
void stk_ring_append (StkRing *self, GBytes *data, double now);

/* The run has ended, so a chunk that is not whole never will be. */
void stk_ring_end_run (StkRing *self);

/* Drops the segments that ended before `time`, and more until it fits. */
void stk_ring_trim (StkRing *self, double time, gsize max_size);

/* Whole chunks, from the last segment that began by `time`; NULL if there are none. `began` gets
 * the time at which that one came. */
GBytes *stk_ring_dup_since (const StkRing *self, double time, double *began);

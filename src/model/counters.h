/* What the kernel counted for a process over time, and the limits that it ran under. */
#pragma once

#include "probe/trace-format.h"

#include <glib.h>

typedef struct
{
  double time; /* seconds, on the axis of the process's profile */
  guint64 values[STK_N_COUNTERS];
} StkCounterPoint;

typedef struct
{
  int tid;
  double cpu_seconds;
  double runqueue_seconds;
  double runs;     /* times that it was given a core */
  double last_ran; /* on the same axis, and up to half a second late; -INFINITY if it never did */
} StkThreadCounters;

/* A thread was given a core this often in the half second or so before `time`. */
typedef struct
{
  double time;
  int tid;
  guint runs;
} StkWakes;

typedef struct
{
  GArray *threads;        /* StkThreadCounters */
  GArray *points;         /* StkCounterPoint, in time order */
  GArray *wakes;          /* StkWakes, likewise */
  guint cores;            /* that it may run on; 0 when unknown */
  double cpu_quota;       /* of its control group, in cores; 0 without one */
  guint64 memory_limit;   /* likewise, in bytes */
  guint n_unread_threads; /* as in StkDump: the most at any one time */
  gboolean free_threaded; /* its Python has no GIL */
  gboolean forked;        /* it is a copy of its parent, and has not called exec */
} StkCounters;

StkCounters *stk_counters_new (void);
void stk_counters_free (StkCounters *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkCounters, stk_counters_free)

static inline StkCounterPoint *
stk_counters_point (const StkCounters *self, guint index)
{
  return &g_array_index (self->points, StkCounterPoint, index);
}

/* From the first point to the last, in the counter's unit. 0 if `self` is NULL, or if it fell. */
double stk_counters_get_growth (const StkCounters *self, StkCounter counter);

/* The same for each second. Those that count time give seconds, so 1 is a whole core. */
double stk_counters_get_rate (const StkCounters *self, StkCounter counter);

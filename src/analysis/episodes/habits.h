/* How long a job usually stays in each of its stacks. All its threads and processes add to the same
 * habits, so a worker that has just started is judged by what the others did. */
#pragma once

#include "analysis/classify/status-class.h"

/* With this many stays, a stack's own past says what to expect of it. */
#define STK_ENOUGH_STAYS 12

/* Recent lengths count more than old ones, so that a slow first step is forgotten. */
typedef struct
{
  guint count;
  float mean;
  float variance;
  float longest;
  float excused; /* the longest that turned out to be routine; it is never forgotten */
} StkDurations;

void stk_durations_add (StkDurations *self, double seconds);

/* The length from which one more would be out of the ordinary. */
double stk_durations_get_limit (const StkDurations *self);

typedef struct
{
  StkStackClass stack_class;
  StkDurations stays;  /* in this stack, or in any that it calls */
  StkDurations sleeps; /* from one wake to the next, while it is the whole stack */
  float longest_still; /* as the whole stack */
  double first_seen;
  guint visitor; /* the process that entered it last; 0 before the first */
  guint repeats; /* times that a process came back to it */
  gboolean calls_rest;
  gboolean had_pause;
} StkHabit;

typedef struct
{
  StkProfile *stacks; /* it has no threads */

  /*< private >*/
  GArray *habits;
  GByteArray *meanings;
} StkHabits;

StkHabits *stk_habits_new (void);
void stk_habits_free (StkHabits *self);

/* Gives each node of `profile` as a node of `self->stacks`. */
guint32 *stk_habits_import (StkHabits *self, const StkProfile *profile);

static inline StkHabit *
stk_habits_get (const StkHabits *self, guint32 node)
{
  return &g_array_index (self->habits, StkHabit, node);
}

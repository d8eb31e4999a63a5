#include "analysis/episodes/habits.h"

#include <math.h>

/* The number of recent lengths that the mean and the variance stand for. */
#define MEMORY 50
#define TIMES_LONGEST 4
#define TIMES_EXCUSED 3
/* Steps that are shorter than a tick run together, into stays whose lengths are exponentially
 * distributed. Chance makes one this many deviations long once in a billion. */
#define DEVIATIONS 20

void
stk_durations_add (StkDurations *self, double seconds)
{
  double weight, difference;

  g_return_if_fail (self != NULL);

  self->count += self->count < G_MAXUINT;
  weight = 1.0 / MIN (self->count, MEMORY);
  difference = seconds - self->mean;
  self->mean += (float) (weight * difference);
  self->variance = (float) ((1 - weight) * (self->variance + weight * difference * difference));
  self->longest = (float) MAX (seconds, self->longest * (1 - 1.0 / MEMORY));
}

double
stk_durations_get_limit (const StkDurations *self)
{
  double limit;

  g_return_val_if_fail (self != NULL, INFINITY);

  limit = MAX (TIMES_LONGEST * self->longest, TIMES_EXCUSED * self->excused);
  if (self->count < STK_ENOUGH_STAYS)
    return limit;
  return MAX (limit, self->mean + DEVIATIONS * sqrtf (self->variance));
}

StkHabits *
stk_habits_new (void)
{
  StkHabits *self = g_new (StkHabits, 1);

  self->stacks = stk_profile_new (STK_UNIT_SAMPLES);
  self->habits = g_array_new (FALSE, FALSE, sizeof (StkHabit));
  self->meanings = g_byte_array_new ();
  g_array_append_vals (self->habits, &(StkHabit){ STK_STACK_CLASS_INIT }, 1);
  return self;
}

void
stk_habits_free (StkHabits *self)
{
  g_return_if_fail (self != NULL);

  stk_profile_unref (self->stacks);
  g_array_unref (self->habits);
  g_byte_array_unref (self->meanings);
  g_free (self);
}

static guint32
import_function (StkHabits *self, const StkFunction *function)
{
  guint32 id = stk_profile_copy_function (self->stacks, function);

  if (id == self->meanings->len)
    g_byte_array_append (self->meanings, &(guint8){ stk_function_meaning (function) }, 1);
  return id;
}

static guint32
import_node (StkHabits *self, guint32 parent, guint32 function, guint32 line)
{
  guint32 node = stk_profile_add_node (self->stacks, parent,
                                       stk_profile_add_frame (self->stacks, function, line));

  if (node == self->habits->len)
    {
      StkHabit habit = {
        stk_stack_class_step (stk_habits_get (self, parent)->stack_class, node,
                              stk_profile_function (self->stacks, function),
                              self->meanings->data[function]),
      };

      g_array_append_val (self->habits, habit);
    }
  return node;
}

guint32 *
stk_habits_import (StkHabits *self, const StkProfile *profile)
{
  g_autofree guint32 *functions = NULL;
  guint32 *nodes;

  g_return_val_if_fail (self != NULL && profile != NULL, NULL);

  functions = g_new (guint32, profile->functions->len);
  for (guint32 id = 0; id < profile->functions->len; id++)
    functions[id] = import_function (self, stk_profile_function (profile, id));

  nodes = g_new0 (guint32, profile->trie.n_nodes);
  for (guint32 node = STK_ROOT + 1; node < profile->trie.n_nodes; node++)
    {
      StkFrame frame = stk_profile_leaf (profile, node);

      nodes[node] = import_node (self, nodes[stk_profile_parent (profile, node)],
                                 functions[frame.function], frame.line);
    }
  return nodes;
}

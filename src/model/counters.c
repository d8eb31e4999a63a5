#include "model/counters.h"

StkCounters *
stk_counters_new (void)
{
  StkCounters *self = g_new0 (StkCounters, 1);

  self->threads = g_array_new (FALSE, FALSE, sizeof (StkThreadCounters));
  self->points = g_array_new (FALSE, FALSE, sizeof (StkCounterPoint));
  self->wakes = g_array_new (FALSE, FALSE, sizeof (StkWakes));
  return self;
}

void
stk_counters_free (StkCounters *self)
{
  g_return_if_fail (self != NULL);

  g_array_unref (self->points);
  g_array_unref (self->wakes);
  g_array_unref (self->threads);
  g_free (self);
}

double
stk_counters_get_growth (const StkCounters *self, StkCounter counter)
{
  guint64 first, last;

  g_return_val_if_fail (counter < STK_N_COUNTERS, 0);

  if (self == NULL || self->points->len < 2)
    return 0;
  first = stk_counters_point (self, 0)->values[counter];
  last = stk_counters_point (self, self->points->len - 1)->values[counter];
  return last > first ? (double) (last - first) : 0;
}

double
stk_counters_get_rate (const StkCounters *self, StkCounter counter)
{
  double growth = stk_counters_get_growth (self, counter);
  gboolean counts_time = counter == STK_COUNTER_CPU || counter == STK_COUNTER_QUEUED
                         || counter == STK_COUNTER_THROTTLED;
  double seconds;

  if (growth == 0)
    return 0;
  seconds = stk_counters_point (self, self->points->len - 1)->time
            - stk_counters_point (self, 0)->time;
  return seconds > 0 ? growth / seconds / (counts_time ? G_USEC_PER_SEC : 1) : 0;
}

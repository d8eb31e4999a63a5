#include "formats/input/samples.h"

#include "base/order.h"
#include "base/statistics.h"
#include "formats/limits.h"

#include <math.h>

void
stk_samples_add (GArray *samples, StkReader *reader, StkSample sample)
{
  stk_profile_add_weight (reader->profile, sample.thread, sample.node, sample.weight, 0);
  if (!reader->options.skip_order && isfinite (sample.time)
      && stk_reader_reserve (reader, STK_COST_EVENT + STK_COST_SPAN))
    g_array_append_val (samples, sample);
}

static int
compare_samples (gconstpointer data_a, gconstpointer data_b)
{
  const StkSample *a = data_a, *b = data_b;

  if (a->thread != b->thread)
    return a->thread < b->thread ? -1 : 1;
  return stk_compare_numbers (a->time, b->time);
}

/* The time to the next sample of the same thread; infinite for its last. */
static double
get_gap (const GArray *samples, guint index)
{
  const StkSample *sample = &g_array_index (samples, StkSample, index);

  if (index + 1 == samples->len || sample[1].thread != sample->thread)
    return INFINITY;
  return sample[1].time - sample->time;
}

static double
find_usual_gap (const GArray *samples)
{
  g_autoptr (GArray) gaps = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < samples->len; i++)
    {
      double gap = get_gap (samples, i);

      if (gap > 0 && isfinite (gap))
        g_array_append_val (gaps, gap);
    }
  return gaps->len > 0 ? stk_quantile ((double *) gaps->data, gaps->len, 0.5) : 1e-3;
}

void
stk_samples_place (GArray *samples, StkReader *reader)
{
  /* Samples with the same timestamp still need a place each. */
  const double min_length = 1e-9;
  StkProfile *profile = reader->profile;
  double origin = INFINITY, now = 0, interval;

  if (!stk_reader_check_memory (reader))
    return;

  stk_reader_release (reader, (guint64) STK_COST_SPAN * samples->len);
  g_array_sort (samples, compare_samples);
  interval = profile->interval > 0 ? profile->interval : find_usual_gap (samples);
  for (guint i = 0; i < samples->len; i++)
    origin = MIN (origin, g_array_index (samples, StkSample, i).time);

  for (guint i = 0; i < samples->len; i++)
    {
      StkSample sample = g_array_index (samples, StkSample, i);
      double gap = get_gap (samples, i), length = interval * sample.weight;
      double start = MAX (now, sample.time - origin);

      /* Timers jitter, and a thread that is sampled without a break should have no holes. */
      if (gap < length + interval / 2)
        length = gap;
      now = MAX (start + min_length, sample.time - origin + length);
      stk_profile_place_span (profile, sample.thread,
                              (StkSpan){ start, now, sample.weight, sample.node });
      if (isinf (gap))
        now = 0;
    }
}

#include "samplers/probe/adopt.h"

#include "samplers/probe/probe.h"

#include <math.h>

static double
find_clock_offset (const StkRecordingInfo *recording, const char *host)
{
  for (guint i = 0; i < recording->hosts->len; i++)
    {
      const StkRecordedHost *known = &g_array_index (recording->hosts, StkRecordedHost, i);

      if (g_strcmp0 (known->name, host) == 0 && isfinite (known->clock_offset))
        return known->clock_offset;
    }
  return 0;
}

/* Seconds from the recording's start to the beginning of the probe's run. */
static double
find_time_offset (const StkRecordingInfo *recording, const StkRecordedProcess *process,
                  const StkTrace *trace)
{
  if (recording->started == NULL)
    return MAX (process->offset, 0);
  return (double) trace->began / G_USEC_PER_SEC - find_clock_offset (recording, process->info->host)
         - (double) g_date_time_to_unix (recording->started)
         - (double) g_date_time_get_microsecond (recording->started) / G_USEC_PER_SEC;
}

static void
adopt_clocks (StkRecordedProcess *process, const GArray *clocks)
{
  for (guint i = 0; i < clocks->len; i++)
    {
      const StkThreadCounters *measured = &g_array_index (clocks, StkThreadCounters, i);
      StkThreadClock *clock = stk_recorded_process_add_clock (process, measured->tid);

      clock->cpu_seconds = measured->cpu_seconds;
      clock->runqueue_seconds = measured->runqueue_seconds;
    }
}

static void
replace_dump (StkDump **member, StkDump **dump)
{
  g_clear_pointer (member, stk_dump_free);
  *member = g_steal_pointer (dump);
}

static void
adopt_samples (StkCapture *capture, StkRecordedProcess *process, StkTrace *trace)
{
  const GArray *points = trace->counters->points;
  StkMerge how = STK_MERGE_INIT;
  double start = trace->profile->start, end = trace->profile->end;

  /* In the modes that leave samples out, the counters still span the whole run. */
  if (process->mode != STK_MODE_WALL && points->len > 1)
    {
      start = stk_counters_point (trace->counters, 0)->time;
      end = stk_counters_point (trace->counters, points->len - 1)->time;
    }
  how.time_offset = find_time_offset (capture->recording, process, trace);
  stk_capture_add_profile (capture, process, trace->profile, &how);
  for (guint i = 0; i < points->len; i++)
    stk_counters_point (trace->counters, i)->time += how.time_offset;
  for (guint i = 0; i < trace->counters->wakes->len; i++)
    g_array_index (trace->counters->wakes, StkWakes, i).time += how.time_offset;
  for (guint i = 0; i < trace->counters->threads->len; i++)
    g_array_index (trace->counters->threads, StkThreadCounters, i).last_ran += how.time_offset;

  process->rate = trace->rate;
  process->offset = MAX (start + how.time_offset, 0);
  process->seconds = end - start;
  process->samples = (gint64) trace->profile->total;
  process->errors = (gint64) trace->torn;
  if (trace->profile->total == 0 && process->mode != STK_MODE_WALL
      && process->outcome == STK_OUTCOME_OK)
    stk_recorded_process_set_outcome (process, STK_OUTCOME_ONLY_WAITED, NULL);
  process->counters = g_steal_pointer (&trace->counters);
  if (process->clocks->len == 0)
    adopt_clocks (process, process->counters->threads);
}

void
stk_capture_adopt_trace (StkCapture *capture, StkRecordedProcess *process, StkTrace *trace)
{
  g_return_if_fail (capture != NULL && process != NULL && trace != NULL);

  process->sampler = stk_probe_sampler.name;
  if (trace->rate > 0)
    adopt_samples (capture, process, trace);
  /* The last sample of a process that has ended is not where it is now. */
  if (process->exited && !trace->finished)
    g_clear_pointer (&trace->dump, stk_dump_free);
  replace_dump (&process->start_dump, &trace->start_dump);
  replace_dump (&process->dump, &trace->dump);
}

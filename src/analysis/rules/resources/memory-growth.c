/* Resident memory that rises all through the recording. */
#include "config.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/activity/tasks.h"
#include "analysis/rules/finding-builder.h"
#include "analysis/rules/resources/piling-threads.h"

#include <glib/gi18n.h>
#include <math.h>

#define MEGABYTE 1e6
/* The recording is cut into parts, and the lowest level of each has to lie above that of the one
 * before. Memory that rises and falls, or that levels off as caches fill, does not pass. */
#define N_PARTS 5
#define LEAST_POINTS (2 * N_PARTS)
#define LEAST_RISE_SHARE 0.35 /* of the mean rise from part to part */
/* Allocators take memory from the kernel in steps of a few megabytes, and big heaps drift. */
#define LEAST_GROWTH (16 * MEGABYTE)
#define LEAST_GROWTH_SHARE 0.03
/* Less may be a heap that is still settling, or results that a batch collects. A server has no such
 * reason to grow, so there a share of its size is enough. */
#define SURE_GROWTH (48 * MEGABYTE)
#define SURE_GROWTH_SHARE 0.1
/* Fewer new tasks are the ups and downs of a server's load. */
#define FEWEST_NEW_TASKS 500
/* A program that imports or compiles for more of its time is still starting. */
#define MOST_STARTING_SHARE 0.2

/* Bytes a second; 0 unless it rises steadily. */
static double
find_growth (const StkCounters *counters)
{
  guint n = counters->points->len;
  double lows[N_PARTS], growth, seconds;

  if (n < LEAST_POINTS)
    return 0;
  for (guint part = 0; part < N_PARTS; part++)
    {
      lows[part] = INFINITY;
      for (guint i = part * n / N_PARTS; i < (part + 1) * n / N_PARTS; i++)
        lows[part] = MIN (lows[part],
                          (double) stk_counters_point (counters, i)->values[STK_COUNTER_RESIDENT]);
    }
  growth = lows[N_PARTS - 1] - lows[0];
  if (growth < MAX (LEAST_GROWTH, LEAST_GROWTH_SHARE * lows[0]))
    return 0;
  for (guint part = 1; part < N_PARTS; part++)
    if (lows[part] - lows[part - 1] < LEAST_RISE_SHARE * growth / (N_PARTS - 1))
      return 0;
  seconds = stk_counters_point (counters, (N_PARTS - 1) * n / N_PARTS)->time
            - stk_counters_point (counters, 0)->time;
  return seconds > 0 ? growth / seconds : 0;
}

/* FALSE if it mostly imports or compiles, which takes memory once. */
static gboolean
add_running_frames (const StkActivity *activity, const StkProcessActivity *process,
                    StkTally *frames)
{
  double starting = 0, running = 0;

  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);
          StkStackClass stack_class = activity->classes[stack.node];

          if (!stk_state_is_runnable (stk_activity_status (activity, stack)->state))
            continue;
          running += stack.weight;
          if (stack_class.context == STK_MEANING_IMPORT
              || stack_class.context == STK_MEANING_COMPILE)
            starting += stack.weight;
          else if (stack_class.own_frame != STK_NONE)
            stk_tally_add (frames, stk_activity_own_place (activity, stack.node), stack.weight);
        }
    }
  return starting <= MOST_STARTING_SHARE * running;
}

static void
say_limit (const StkCounters *counters, double rate, StkFinding *finding)
{
  const StkCounterPoint *last = stk_counters_point (counters, counters->points->len - 1);
  double used = (double) MAX (last->values[STK_COUNTER_GROUP_MEMORY],
                              last->values[STK_COUNTER_RESIDENT]);
  double seconds = MAX ((double) counters->memory_limit - used, 0) / rate;

  if (counters->memory_limit == 0)
    return;
  stk_finding_say (finding, _ ("At this rate it reaches its limit of %.0f MB in %.0f s."),
                   (double) counters->memory_limit / MEGABYTE, seconds);
  stk_finding_measure (finding, "seconds_to_limit", _ ("Time to the limit"), STK_FIGURE_SECONDS,
                       seconds);
}

static gboolean
say_growing_tasks (const StkProcessActivity *process, StkFinding *finding)
{
  g_autoptr (GArray) places = stk_task_places_find (process);
  const StkTaskPlace *most = places->len > 0 ? &g_array_index (places, StkTaskPlace, 0) : NULL;
  g_autofree char *where = NULL;

  if (most == NULL || process->recorded->start_dump == NULL
      || most->count < most->count_before + FEWEST_NEW_TASKS)
    return FALSE;
  where = stk_name_dump_frame (most->frame);
  stk_finding_locate_dump_frame (finding, most->frame);
  /* Translators: a function with its file and line, and two numbers. */
  stk_finding_say (finding, _ ("Meanwhile the tasks that wait in %s went from %u to %u."), where,
                   most->count_before, most->count);
  stk_finding_advise (finding,
                      _ ("Give that wait a timeout, or limit how many such tasks there can be."));
  return TRUE;
}

static void
run (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (GPtrArray) growing = g_ptr_array_new ();
  g_autoptr (StkTally) frames = stk_tally_new ();
  g_autofree char *who = NULL;
  const StkCounters *counters;
  StkFinding *finding;
  double rate = 0, size, grown;
  gboolean serves = FALSE;

  for (guint i = 0; i < peers->members->len; i++)
    {
      StkProcessActivity *process = g_ptr_array_index (peers->members, i);
      double growth = stk_activity_has_trace (activity, process) && !process->recorded->exited
                          ? find_growth (process->recorded->counters)
                          : 0;

      if (growth == 0 || !add_running_frames (activity, process, frames))
        continue;
      g_ptr_array_add (growing, process);
      rate += growth;
      for (guint j = 0; j < process->threads->len; j++)
        serves |= stk_loop_listens (activity, process->threads->pdata[j]);
    }
  if (growing->len == 0)
    return;

  counters = ((StkProcessActivity *) growing->pdata[0])->recorded->counters;
  size = (double) stk_counters_point (counters, counters->points->len - 1)
             ->values[STK_COUNTER_RESIDENT];
  grown = rate / growing->len * ((StkProcessActivity *) growing->pdata[0])->recorded->seconds;
  finding = stk_finding_add (findings, &stk_rule_memory_growth,
                             grown >= SURE_GROWTH || (serves && grown >= SURE_GROWTH_SHARE * size)
                                 ? STK_SEVERITY_PROBLEM
                                 : STK_SEVERITY_INFO);
  who = stk_name_activities (activity, growing, STK_NAME_WITHIN);
  stk_finding_blame (finding, growing);
  stk_finding_show_leads (finding, activity, growing);
  /* Translators: %s names processes, as in "ranks 0-2". */
  stk_finding_say (finding,
                   ngettext ("The memory of %s grew steadily by %.1f MB a second, to %.0f MB.",
                             "The memory of %s grew steadily by %.1f MB a second each, to %.0f MB.",
                             growing->len),
                   who, rate / growing->len / MEGABYTE, size / MEGABYTE);
  say_limit (counters, rate, finding);
  if (!say_growing_tasks (growing->pdata[0], finding) && frames->total > 0)
    {
      g_autofree char *where = stk_name_frame_id (activity,
                                                  stk_top_function (activity, frames).key);

      stk_finding_locate (finding, activity, stk_top_function (activity, frames).key);
      /* Translators: %s is a function with its file and line. */
      stk_finding_say (finding,
                       _ ("Meanwhile it mostly ran %s; samples do not show what keeps the memory."),
                       where);
    }
  stk_finding_measure (finding, "megabytes_per_second", _ ("Growth in MB a second"),
                       STK_FIGURE_NUMBER, rate / growing->len / MEGABYTE);
  stk_finding_advise (
      finding,
      _ ("Unless it is still loading its data, look for a cache, list or queue without a bound, or for tensors that are kept with their graph. tracemalloc or Memray shows which lines allocate."));
}

const StkRule stk_rule_memory_growth = {
  .name = "memory-growth",
  .label = N_ ("Growing Memory"),
  .needs = STK_EVIDENCE_SAMPLES | STK_EVIDENCE_TRACE,
  .importance = 53,
  .run = run,
  .run_on_job = stk_find_piling_threads,
};

/* Python's collector of reference cycles. Its time is charged to whichever line happens to
 * allocate. */
#include "config.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/finding-builder.h"
#include "base/order.h"

#include <glib/gi18n.h>
#include <math.h>

/* Of the time that a process runs. A few percent are normal. */
#define PROBLEM_SHARE 0.2
#define NOTABLE_SHARE 0.1
/* Of the recording, so that an idle process's one collection is no finding. */
#define LEAST_WALL_SHARE 0.03
#define FEWEST_SAMPLES 10
/* A GPU has work queued for about this long, so a shorter pause may hold no other rank up. */
#define LEAST_SHARED_PAUSE 0.05
/* Two ranks that never collect together lose twice the time of each. */
#define OUT_OF_STEP_TIMES 1.5

typedef struct
{
  GPtrArray *threads;
  StkTally *frames;
  double running; /* with collecting */
  double longest_pause;
} Collections;

static double
find_longest_pause (const StkActivity *activity, const StkThreadActivity *thread)
{
  const GArray *spans = stk_activity_spans (activity, thread);
  double longest = 0, pause = 0;

  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);
      StkState state = stk_profile_status (activity->profile, span->status)->state;

      /* It may lose its core in the middle of one. */
      pause = state == STK_STATE_GC || (state == STK_STATE_QUEUED && pause > 0)
                  ? pause + span->end - span->start
                  : 0;
      if (state == STK_STATE_GC)
        longest = MAX (longest, pause);
    }
  return longest;
}

static void
add_process (const StkActivity *activity, const StkProcessActivity *process,
             gboolean holds_peers_up, Collections *all)
{
  double collecting = 0, running = 0;

  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      collecting += thread->states[STK_STATE_GC];
      running += thread->states[STK_STATE_GC] + thread->states[STK_STATE_RUNNING];
    }
  if (!holds_peers_up
      && collecting < MAX (FEWEST_SAMPLES,
                           MAX (NOTABLE_SHARE * running, LEAST_WALL_SHARE * process->ticks)))
    return;

  all->running += running;
  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (thread->states[STK_STATE_GC] == 0)
        continue;
      g_ptr_array_add (all->threads, thread);
      all->longest_pause = MAX (all->longest_pause, find_longest_pause (activity, thread));
      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);

          if (stk_activity_status (activity, stack)->state == STK_STATE_GC)
            stk_tally_add (all->frames, stk_activity_own_place (activity, stack.node),
                           stack.weight);
        }
    }
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  return stk_compare_numbers (((const StkSpan *) a)->start, ((const StkSpan *) b)->start);
}

/* The share of the recording in which at least one of the ranks was in a long collection. */
static double
measure_any_collecting (const StkActivity *activity, const GPtrArray *ranks)
{
  g_autoptr (GArray) pauses = g_array_new (FALSE, FALSE, sizeof (StkSpan));
  double seconds = 0, until = -INFINITY;

  for (guint i = 0; i < ranks->len; i++)
    {
      const StkThreadActivity *lead = ((const StkProcessActivity *) ranks->pdata[i])->lead;
      const GArray *spans;

      if (lead == NULL || lead->in_step == 0 || lead->states[STK_STATE_GC] == 0
          || find_longest_pause (activity, lead) < LEAST_SHARED_PAUSE)
        continue;
      spans = stk_activity_spans (activity, lead);
      for (guint j = 0; j < spans->len; j++)
        if (stk_profile_status (activity->profile, g_array_index (spans, StkSpan, j).status)->state
            == STK_STATE_GC)
          g_array_append_val (pauses, g_array_index (spans, StkSpan, j));
    }
  g_array_sort (pauses, compare_starts);
  for (guint i = 0; i < pauses->len; i++)
    {
      const StkSpan *pause = &g_array_index (pauses, StkSpan, i);

      seconds += MAX (pause->end - MAX (pause->start, until), 0);
      until = MAX (until, pause->end);
    }
  return seconds > 0 ? seconds / (activity->profile->end - activity->profile->start) : 0;
}

static gboolean
is_explicit (const StkActivity *activity, const Collections *all)
{
  double weight = 0;

  for (guint i = 0; i < all->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (all->threads, i);

      for (guint j = 0; j < thread->stacks->len; j++)
        {
          const StkStatus *status = stk_activity_status (activity, stk_activity_stack (thread, j));

          if (status->state == STK_STATE_GC && g_strcmp0 (status->call, "collect") == 0)
            weight += stk_activity_stack (thread, j).weight;
        }
    }
  return weight > all->frames->total / 2;
}

static void
run (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (GPtrArray) open = stk_peers_list_open (peers);
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  g_autoptr (StkTally) frames = stk_tally_new ();
  g_autofree char *who = NULL;
  g_autofree char *where = NULL;
  Collections all = { threads, frames };
  StkFinding *finding;
  double any_share = peers->role == STK_ROLE_RANK ? measure_any_collecting (activity, open) : 0;
  gboolean holds_peers_up = any_share >= PROBLEM_SHARE;
  double share;

  for (guint i = 0; i < open->len; i++)
    add_process (activity, open->pdata[i], holds_peers_up, &all);
  if (frames->total == 0)
    return;

  share = frames->total / all.running;
  finding = stk_finding_add (findings, &stk_rule_gc,
                             share >= PROBLEM_SHARE || holds_peers_up ? STK_SEVERITY_PROBLEM
                                                                      : STK_SEVERITY_INFO);
  if (finding->severity == STK_SEVERITY_INFO)
    finding->importance = stk_rule_hot.importance;
  finding->weight = frames->total;
  stk_finding_blame_threads (finding, activity, threads);
  stk_finding_locate (finding, activity, stk_top_function (activity, frames).key);
  who = stk_name_processes (activity->capture, finding->processes, STK_NAME_WITHIN);
  where = stk_name_frame_id (activity, stk_top_function (activity, frames).key);

  /* Translators: %s names processes, as in "ranks 0-2". */
  stk_finding_say (
      finding,
      _ ("Garbage collection takes %.0f%% of the CPU time of %s, in pauses of up to %.0f ms."),
      100 * share, who, 1000 * all.longest_pause);
  stk_finding_measure (finding, "share", _ ("Time collecting"), STK_FIGURE_SHARE, share);
  stk_finding_measure (finding, "longest_pause", _ ("Longest pause"), STK_FIGURE_SECONDS,
                       all.longest_pause);
  if (holds_peers_up && any_share >= OUT_OF_STEP_TIMES * share)
    {
      stk_finding_say (
          finding,
          _ ("The ranks collect at different moments, and wait for each other, so it takes %.0f%% of the job’s time."),
          100 * any_share);
      stk_finding_advise (
          finding, _ ("Call gc.disable(), and have all ranks call gc.collect() at the same step."));
      return;
    }
  if (is_explicit (activity, &all))
    {
      /* Translators: %s is a function with its file and line. */
      stk_finding_say (finding, _ ("%s asks for it with gc.collect()."), where);
      stk_finding_advise (finding, _ ("Remove that call, or make it far less often."));
      return;
    }
  /* Translators: %s is a function with its file and line. */
  stk_finding_say (
      finding,
      _ ("It mostly starts in %s, but its cost comes from the number of live objects, not from that line."),
      where);
  stk_finding_advise (
      finding,
      _ ("Call gc.freeze() once the long-lived data is loaded, raise the thresholds with gc.set_threshold(), or keep that data in arrays instead of many small objects."));
}

const StkRule stk_rule_gc = {
  .name = "gc",
  .label = N_ ("Garbage Collection"),
  .needs = STK_EVIDENCE_SAMPLES | STK_EVIDENCE_TRACE,
  .importance = 52,
  .run = run,
};

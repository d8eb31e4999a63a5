/* The folder keeps only the trigger, the times and a thread. The rest is read from the traces, so
 * that it is told in the reader's language. */
#include "config.h"

#include "analysis/episodes/episode-finding.h"

#include "analysis/episodes/stall-text.h"
#include "analysis/rules/finding-builder.h"
#include "base/text.h"

#include <glib/gi18n.h>
#include <signal.h>

#define MEGABYTE 1e6
#define NEAR_THE_LIMIT 0.9
/* The counters come twice a second, so the last may be this old when a process dies. */
#define COUNTER_AGE 0.75
#define LAST_MOMENT 0.2
/* Of a step's time. */
#define LEAST_GROWTH 0.15

static const StkRule rules[STK_N_TRIGGERS] = {
  [STK_TRIGGER_STALL] = { "stall", N_ ("Stall") },
  [STK_TRIGGER_STANDSTILL] = { "stall", N_ ("Stall") },
  [STK_TRIGGER_SLOWDOWN] = { "slowdown", N_ ("Slowdown") },
  [STK_TRIGGER_STRAGGLER] = { "slowdown", N_ ("Slowdown") },
  [STK_TRIGGER_EXIT] = { "exit", N_ ("Unexpected End") },
  [STK_TRIGGER_MEMORY] = { "memory-limit", N_ ("Memory Nearly Full") },
};

static char *
format_time (const StkRecordingInfo *recording, double seconds)
{
  g_autoptr (GDateTime) time = recording->started != NULL
                                   ? g_date_time_add_seconds (recording->started, seconds)
                                   : NULL;

  /* Translators: a time in seconds. */
  return time != NULL ? g_date_time_format (time, "%H:%M:%S")
                      : g_strdup_printf (_ ("%.1f s"), seconds);
}

static void
blame (StkFinding *finding, const StkActivity *activity, const StkProcessActivity *process)
{
  g_autoptr (GPtrArray) alone = g_ptr_array_new ();

  g_ptr_array_add (alone, (gpointer) process);
  stk_finding_blame (finding, alone);
  stk_finding_show (finding, activity, process->lead);
}

static void
say_last_place (StkFinding *finding, const StkActivity *activity, const StkProcessActivity *process,
                double time)
{
  double end = MIN (time, process->recorded->offset + process->recorded->seconds);
  StkStand stand = process->lead != NULL
                       ? stk_stand_find (activity, process->lead, end - LAST_MOMENT, end)
                       : (StkStand){ 0 };
  g_autofree char *where = NULL;

  if (stand.thread == NULL)
    return;
  where = stk_name_frame_id (activity, stand.frame);
  stk_finding_locate (finding, activity, stand.frame);
  /* Translators: %s is a function with its file and line. */
  stk_finding_say (finding, _ ("It was last seen in %s."), where);
}

/* Memory */

typedef struct
{
  double used, limit; /* of its control group */
  double own;
  double rate;       /* of the group's growth, at the end */
  double own_growth; /* over the whole report */
} Memory;

static Memory
measure_memory (const StkProcessActivity *process, double time)
{
  const StkCounters *counters = process->recorded->counters;
  const StkCounterPoint *last, *before;
  guint n = counters != NULL ? counters->points->len : 0;
  Memory memory = { 0 };

  while (n > 0 && stk_counters_point (counters, n - 1)->time > time + LAST_MOMENT)
    n--;
  if (n == 0)
    return memory;
  last = stk_counters_point (counters, n - 1);
  before = stk_counters_point (counters, MAX (n, 2) - 2);
  memory.used = (double) last->values[STK_COUNTER_GROUP_MEMORY];
  memory.limit = (double) counters->memory_limit;
  memory.own = (double) last->values[STK_COUNTER_RESIDENT];
  memory.own_growth = memory.own
                      - (double) stk_counters_point (counters, 0)->values[STK_COUNTER_RESIDENT];
  if (last->time > before->time)
    memory.rate = (memory.used - (double) before->values[STK_COUNTER_GROUP_MEMORY])
                  / (last->time - before->time);
  return memory;
}

static void
advise_on_memory (StkFinding *finding, const Memory *memory)
{
  stk_finding_measure (finding, "megabytes", _ ("Memory in MB"), STK_FIGURE_COUNT,
                       memory->used / MEGABYTE);
  stk_finding_measure (finding, "limit_megabytes", _ ("Limit in MB"), STK_FIGURE_COUNT,
                       memory->limit / MEGABYTE);
  stk_finding_advise (
      finding,
      _ ("Raise the memory limit, or find what grows: tracemalloc or Memray shows which lines allocate."));
}

static void
tell_memory (StkFinding *finding, const StkActivity *activity, const StkProcessActivity *process)
{
  const StkRecordingInfo *recording = activity->capture->recording;
  g_autofree char *when = format_time (recording, recording->episode_end);
  g_autofree char *who = stk_name_activity (activity, process, STK_NAME_OPENING);
  Memory memory = measure_memory (process, recording->episode_end);

  blame (finding, activity, process);
  /* Translators: a time of day, and two sizes. */
  stk_finding_say (finding, _ ("At %s the job used %.0f MB of its memory limit of %.0f MB."), when,
                   memory.used / MEGABYTE, memory.limit / MEGABYTE);
  /* Translators: a process, and two sizes. */
  stk_finding_say (finding, _ ("%s had the most, %.0f MB, and had grown by %.0f MB."), who,
                   memory.own / MEGABYTE, MAX (memory.own_growth, 0) / MEGABYTE);
  say_last_place (finding, activity, process, recording->episode_end);
  advise_on_memory (finding, &memory);
}

/* Exits */

static void
say_end (StkFinding *finding, const StkRecordingInfo *recording, const char *who, gboolean lost)
{
  const StkEpisode *episode = &recording->episode;
  g_autofree char *when = format_time (recording, recording->episode_end);

  if (episode->exit_signal > 0)
    /* Translators: a time of day, a process, and a signal's number and name. */
    stk_finding_say (finding, _ ("At %s %s was killed by signal %d (%s)."), when, who,
                     episode->exit_signal, g_strsignal (episode->exit_signal));
  else if (episode->exit_status >= 0)
    /* Translators: a time of day, a process, and a number. */
    stk_finding_say (finding, _ ("At %s %s failed with exit status %d."), when, who,
                     episode->exit_status);
  else if (lost)
    /* Translators: a time of day, and a process. */
    stk_finding_say (finding, _ ("At %s the connection to the host of %s was lost."), when, who);
  else
    /* Translators: a time of day, and a process. */
    stk_finding_say (finding,
                     _ ("At %s %s ended in the middle of its work; the kernel did not say why."),
                     when, who);
}

static void
tell_exit (StkFinding *finding, const StkActivity *activity, const StkProcessActivity *process)
{
  const StkRecordingInfo *recording = activity->capture->recording;
  g_autofree char *who = process != NULL ? stk_name_activity (activity, process, STK_NAME_WITHIN)
                                         : g_strdup (_ ("the command"));
  Memory memory = process != NULL ? measure_memory (process, recording->episode_end)
                                  : (Memory){ 0 };
  gboolean lost = process != NULL && !process->recorded->exited;
  /* Older kernels do not keep the status. */
  gboolean may_be_killed = recording->episode.exit_signal == SIGKILL
                           || (!lost && recording->episode.exit_signal < 0
                               && recording->episode.exit_status < 0);

  say_end (finding, recording, who, lost);
  if (process != NULL)
    {
      blame (finding, activity, process);
      say_last_place (finding, activity, process, recording->episode_end);
    }
  if (may_be_killed && memory.limit > 0
      && memory.used + MAX (memory.rate, 0) * COUNTER_AGE >= NEAR_THE_LIMIT * memory.limit)
    {
      stk_finding_say (
          finding,
          _ ("The job had just used %.0f MB of its memory limit of %.0f MB, so it most likely ran out of memory."),
          memory.used / MEGABYTE, memory.limit / MEGABYTE);
      advise_on_memory (finding, &memory);
    }
  else if (lost)
    stk_finding_advise (finding,
                        _ ("Check that host, and ask the scheduler whether it ended the job."));
  else if (recording->episode.exit_signal == SIGKILL || recording->episode.exit_signal == SIGTERM)
    stk_finding_advise (
        finding,
        _ ("Look for the sender in dmesg, which names a lack of memory, and in the log of its scheduler or supervisor."));
  else
    stk_finding_advise (finding, _ ("Read its log from that time."));
}

/* Slowdowns */

/* The place whose share of the thread's time grew most, leaving out waits for others. */
static StkTallyItem
find_growth (const StkActivity *activity, const StkThreadActivity *thread, double start)
{
  const GArray *spans = stk_activity_spans (activity, thread);
  g_autoptr (StkTally) before = stk_tally_new ();
  g_autoptr (StkTally) during = stk_tally_new ();
  double seconds[2] = { 0 };
  StkTallyItem best = { STK_NONE };

  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);

      seconds[span->start >= start] += span->end - span->start;
      if (span->node != STK_ROOT
          && !stk_stack_class_meets_peers (
              stk_activity_classify (activity, thread, stk_span_get_stack (span))))
        stk_tally_add (span->start >= start ? during : before,
                       stk_activity_own_place (activity, span->node), span->end - span->start);
    }
  for (guint32 i = 0; seconds[FALSE] > 0 && i < during->n_items; i++)
    {
      StkTallyItem item = during->items[i];

      item.weight = item.weight / seconds[TRUE] - stk_tally_get (before, item.key) / seconds[FALSE];
      best = item.weight > best.weight ? item : best;
    }
  return best;
}

static void
tell_slowdown (StkFinding *finding, const StkActivity *activity)
{
  const StkRecordingInfo *recording = activity->capture->recording;
  const StkEpisode *episode = &recording->episode;
  g_autofree char *when = format_time (recording, recording->episode_start);
  g_autofree StkTallyItem *growths = g_new0 (StkTallyItem, activity->n_processes);
  g_autoptr (GPtrArray) culprits = g_ptr_array_new ();
  StkTallyItem best = { STK_NONE, LEAST_GROWTH };

  if (episode->step_seconds > 0)
    /* Translators: a time of day, and two times in seconds. */
    stk_finding_say (finding,
                     _ ("Since about %s a step takes %.2f s, where it took %.2f s before."), when,
                     episode->step_seconds, episode->usual_seconds);
  else
    /* Translators: a time of day, and a factor. */
    stk_finding_say (finding, _ ("Since about %s a step takes about %.1f times as long as before."),
                     when, episode->times_slower);
  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      if (activity->processes[i].lead != NULL)
        growths[i] = find_growth (activity, activity->processes[i].lead, recording->episode_start);
      best = growths[i].weight > best.weight ? growths[i] : best;
    }
  for (guint32 i = 0; i < activity->n_processes; i++)
    if (growths[i].key == best.key && growths[i].weight > best.weight / 2)
      g_ptr_array_add (culprits, &activity->processes[i]);
  if (culprits->len > 0)
    {
      g_autofree char *who = stk_name_activities (activity, culprits, STK_NAME_WITHIN);
      g_autofree char *where = stk_name_frame_id (activity, best.key);

      stk_finding_blame (finding, culprits);
      stk_finding_show_leads (finding, activity, culprits);
      stk_finding_locate (finding, activity, best.key);
      /* Translators: a function with its file and line, and processes. */
      stk_finding_say (finding, _ ("What grew most is %s, in %s."), where, who);
    }
  stk_finding_advise (
      finding,
      _ ("Find out what changed at that time: the data, a setting, or other load on the machine."));
}

static void
tell_straggler (StkFinding *finding, const StkActivity *activity, const StkProcessActivity *process)
{
  const StkRecordingInfo *recording = activity->capture->recording;
  g_autofree char *when = format_time (recording, recording->episode_start);
  g_autofree char *who = stk_name_activity (activity, process, STK_NAME_WITHIN);

  blame (finding, activity, process);
  /* Translators: a time of day, and a process. */
  stk_finding_say (finding, _ ("Since %s or earlier, the other ranks have waited for %s."), when,
                   who);
  stk_finding_advise (finding, _ ("Record the job, to see where that rank spends the extra time."));
}

/* What the rules tell best */

static gboolean
put_cause_first (const StkRecordingInfo *recording, GPtrArray *findings)
{
  gboolean stands = recording->episode.trigger == STK_TRIGGER_STANDSTILL;

  if (!recording->episode.ongoing
      || (!stands && recording->episode.trigger != STK_TRIGGER_STRAGGLER))
    return FALSE;
  for (guint i = 0; i < findings->len; i++)
    {
      StkFinding *finding = findings->pdata[i];
      g_autofree char *when = NULL;
      g_autofree char *cause = NULL;

      if (finding->rule->means_standstill != stands || finding->severity != STK_SEVERITY_PROBLEM)
        continue;
      when = format_time (recording, recording->episode_start);
      cause = g_steal_pointer (&finding->summary);
      if (stands)
        /* Translators: a time of day, and seconds. */
        stk_finding_say (finding, _ ("At %s a standstill began, which lasted at least %.0f s."),
                         when, recording->episode_end - recording->episode_start);
      stk_finding_say (finding, "%s", cause);
      if (!stands)
        /* Translators: a time of day. */
        stk_finding_say (finding, _ ("This has gone on since %s or earlier."), when);
      g_ptr_array_insert (findings, 0, g_ptr_array_steal_index (findings, i));
      return TRUE;
    }
  return FALSE;
}

static void
tell_episode (StkFinding *finding, const StkActivity *activity)
{
  const StkRecordingInfo *recording = activity->capture->recording;
  const StkEpisode *episode = &recording->episode;
  const StkProcessActivity *process = stk_activity_find_process (activity, episode->process);

  if (episode->trigger == STK_TRIGGER_SLOWDOWN)
    tell_slowdown (finding, activity);
  else if (episode->trigger == STK_TRIGGER_STRAGGLER && process != NULL)
    tell_straggler (finding, activity, process);
  else if (episode->trigger == STK_TRIGGER_EXIT && (process != NULL || episode->process == NULL))
    tell_exit (finding, activity, process);
  else if (episode->trigger == STK_TRIGGER_MEMORY && process != NULL
           && process->recorded->counters != NULL)
    tell_memory (finding, activity, process);
  else if (episode->trigger != STK_TRIGGER_MEMORY)
    {
      g_autofree char *when = format_time (recording, recording->episode_start);
      g_autoptr (StkScene)
          scene = stk_scene_new (activity, recording->episode_start, recording->episode_end,
                                 episode->process, episode->tid);

      if (scene != NULL)
        stk_finding_tell_stall (finding, scene, when, episode->ongoing);
    }
}

void
stk_episode_add_finding (StkActivity *activity, GPtrArray *findings)
{
  const StkRecordingInfo *recording;
  const StkEpisode *episode;
  StkFinding *finding;

  g_return_if_fail (activity != NULL && findings != NULL);

  recording = activity->capture->recording;
  episode = &recording->episode;
  if (rules[episode->trigger].name == NULL || put_cause_first (recording, findings))
    return;

  finding = stk_finding_add (findings, &rules[episode->trigger], STK_SEVERITY_PROBLEM);
  g_ptr_array_insert (findings, 0, g_ptr_array_steal_index (findings, findings->len - 1));
  tell_episode (finding, activity);
  if (finding->summary == NULL)
    {
      finding->summary = stk_text_printable (episode->summary != NULL ? episode->summary
                                                                      : _ (finding->rule->label));
      stk_finding_advise (finding, _ ("The trace of that process is missing from this report."));
    }
  stk_finding_measure (finding, "start", _ ("Began after"), STK_FIGURE_SECONDS,
                       recording->episode_start);
  stk_finding_measure (finding, "seconds", _ ("Lasted"), STK_FIGURE_SECONDS,
                       recording->episode_end - recording->episode_start);
}

/* Peers that wait without end for one of their number. */
#include "config.h"

#include "analysis/activity/wait-graph.h"
#include "analysis/rules/standstill/hang-text.h"
#include "analysis/rules/waits.h"

#include <glib/gi18n.h>

/* The kernel's clocks charge a thread that sleeps no more than this. */
#define ASLEEP_CORES 0.01
/* A loop that only polls and logs reads and writes far less. */
#define BUSY_BYTES_A_SECOND 200e3
/* A job that was seen to move may stand for this long while one rank saves a checkpoint. */
#define LONGEST_PAUSE_SECONDS 5

static gboolean
has_visited (const StkStandstill *standstill, const StkThreadActivity *thread, guint32 frame)
{
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      guint32 wait_frame = stk_activity_wait_frame (standstill->activity,
                                                    stk_activity_stack (thread, i).node);

      if (stk_activity_frame (standstill->activity, wait_frame) == frame)
        return TRUE;
    }
  return FALSE;
}

/* A server's other ranks wait for it to send them a request. They do not wait in a call to which
 * all contribute, and at a barrier only for the first. */
static gboolean
is_expected_to_contribute (const StkStandstill *standstill, const StkProcessActivity *process)
{
  const StkActivity *activity = standstill->activity;
  const StkPlace *waiting = standstill->waiting;
  guint32 call = stk_activity_function (activity,
                                        stk_activity_title_frame (activity, waiting->node));

  return activity->of_dumps && waiting->kind == STK_PEER_WAIT_COLLECTIVE
         && standstill->absent->len <= waiting->members->len
         && g_regex_match_simple (process == standstill->peers->members->pdata[0]
                                      ? "reduce|gather|all_?to_?all|backward"
                                      : "reduce|gather|all_?to_?all|backward|barrier",
                                  stk_profile_function (activity->profile, call)->name,
                                  G_REGEX_CASELESS, 0);
}

/* A server's first rank is absent because it waits for requests, and a slow rank does arrive. */
static gboolean
is_rightly_absent (const StkStandstill *standstill, const StkProcessActivity *process)
{
  const StkThreadActivity *lead = process->lead;

  if (stk_standstill_is_stopped (standstill->activity, process))
    return FALSE;
  if (stk_activity_classify_usual (standstill->activity, lead).wait == STK_MEANING_IDLE)
    return standstill->waiting->stack_class.context != STK_MEANING_SYNC
           && !is_expected_to_contribute (standstill, process);
  if (standstill->activity->of_dumps || standstill->exited->len > 0
      || stk_standstill_find_stack (standstill->activity, process) != STK_NONE)
    return FALSE;
  return standstill->late || has_visited (standstill, lead, standstill->waiting->frame);
}

static gboolean
all_spin (const StkStandstill *standstill)
{
  return standstill->peers->role == STK_ROLE_RANK
         && standstill->waiting->kind == STK_PEER_WAIT_POSSIBLE
         && standstill->waiting->stack_class.native && standstill->waiting->members->len > 1
         && standstill->waiting->members->len == standstill->peers->members->len;
}

/* Whether the first absent one is in a wait of its own that nothing can end. */
static gboolean
is_absent_for_good (const StkStandstill *standstill)
{
  g_autoptr (StkWaitGraph) graph = NULL;
  const StkThreadActivity *lead;

  if (standstill->absent->len == 0)
    return FALSE;
  lead = ((StkProcessActivity *) standstill->absent->pdata[0])->lead;
  graph = stk_wait_graph_new (standstill->activity);
  return graph->waiters[lead->id].hopeless && graph->waiters[lead->id].awaits == STK_AWAITS_SIBLING;
}

/* Workers that wait for a task or for their turn depend on no peer in particular, and one that
 * wakes again and again is at work. */
static gboolean
take_turns (const StkStandstill *standstill)
{
  const StkPlace *waiting = standstill->waiting;

  if (!((StkProcessActivity *) waiting->members->pdata[0])->traced)
    return FALSE;
  for (guint i = 0; i < standstill->absent->len; i++)
    {
      const StkThreadActivity *lead = ((StkProcessActivity *) standstill->absent->pdata[i])->lead;

      if (lead->stall.stack.node != STK_NONE && !lead->stall.asleep)
        return TRUE;
    }
  return waiting->stack_class.wait == STK_MEANING_LOCK
         || (stk_activity_is_in_call (standstill->activity, waiting->node, "get")
             && !is_absent_for_good (standstill));
}

static gboolean
is_hang (const StkStandstill *standstill)
{
  const StkPlace *waiting = standstill->waiting;
  const StkThreadActivity *first = ((StkProcessActivity *) waiting->members->pdata[0])->lead;
  gboolean ranks = standstill->peers->role == STK_ROLE_RANK;
  guint n_others = standstill->absent->len + standstill->exited->len;

  for (guint i = 0; i < standstill->absent->len; i++)
    if (is_rightly_absent (standstill, g_ptr_array_index (standstill->absent, i)))
      return FALSE;
  if (standstill->moving->len > waiting->members->len)
    return FALSE;
  if (standstill->stopped->len > 0)
    return ranks || waiting->kind == STK_PEER_WAIT_COLLECTIVE;
  /* They may all wait for their devices, or all be in one long call. */
  if (all_spin (standstill))
    return TRUE;

  /* The party that is missing at Python's own barrier may be a thread that still works. */
  if (n_others == 0 && stk_place_is_python_barrier (waiting)
      && stk_activity_used_cpu (first->process))
    return FALSE;
  /* One long backward pass is work; all in a collective at one moment is normal. */
  if (waiting->kind == STK_PEER_WAIT_COLLECTIVE)
    return n_others > 0
           || ((!standstill->activity->of_dumps || first->cores >= 0)
               && (waiting->stack_class.context != STK_MEANING_SYNC
                   || (first->cores >= 0 && first->cores < STK_QUIET_CORES)));

  /* Workers that wait for tasks look the same, so anything else needs more. */
  if (n_others + standstill->missing->len == 0 || n_others > waiting->members->len)
    return FALSE;
  if (waiting->kind <= STK_PEER_WAIT_POSSIBLE && standstill->activity->of_dumps)
    return FALSE;
  if (ranks)
    return TRUE;
  return !take_turns (standstill) && (standstill->absent->len > 0 || first->steady < first->total)
         && standstill->moving->len == 0
         && (waiting->kind > STK_PEER_WAIT_POSSIBLE
             || (first->cores < 0 && waiting->members->len > 1));
}

/* Dumps show moments. They prove a hang only with a recording's CPU times between them. */
static gboolean
is_proven (const StkStandstill *standstill)
{
  const GPtrArray *members = standstill->peers->members;

  for (guint i = 0; standstill->activity->of_dumps && i < members->len; i++)
    {
      const StkProcessActivity *process = g_ptr_array_index (members, i);

      if (process->lead != NULL && !process->recorded->exited
          && (process->lead->steady < 2 || process->lead->cores < 0
              || process->lead->cores > ASLEEP_CORES))
        return FALSE;
    }
  return TRUE;
}

/* As a rank does that downloads or unpacks the data for the others. */
static gboolean
moves_data (const StkProcessActivity *process)
{
  const StkCounters *counters = process->recorded->counters;
  const StkCounterPoint *middle, *last;

  if (counters == NULL || counters->points->len < 2
      || stk_stall_is_long_sleep (&process->lead->stall))
    return FALSE;
  middle = stk_counters_point (counters, (counters->points->len - 1) / 2);
  last = stk_counters_point (counters, counters->points->len - 1);
  return (double) (last->values[STK_COUNTER_READ] + last->values[STK_COUNTER_WRITTEN]
                   - middle->values[STK_COUNTER_READ] - middle->values[STK_COUNTER_WRITTEN])
         > BUSY_BYTES_A_SECOND * (last->time - middle->time);
}

/* A process that computes may be in an endless loop, or in a step that outlasts the recording. */
static gboolean
absent_ones_work (const StkStandstill *standstill)
{
  for (guint i = 0; i < standstill->absent->len; i++)
    {
      const StkProcessActivity *process = g_ptr_array_index (standstill->absent, i);
      const StkThreadActivity *lead = process->lead;
      guint32 node = stk_standstill_find_stack (standstill->activity, process);

      if (standstill->stopped->len > 0 || 2 * lead->in_step > lead->total
          || (standstill->activity->of_dumps && process->recorded->source != NULL))
        return FALSE;
      /* Some locks are waited for by polling. */
      if (stk_stall_is_long (&lead->stall)
          && stk_activity_classify (standstill->activity, lead, lead->stall.stack).wait
                 == STK_MEANING_LOCK)
        return FALSE;
      if (node == STK_NONE || moves_data (process))
        continue;
      /* CPU times cover the whole recording, so they say nothing about a stop late in it. */
      if (stk_hang_has_left (standstill->activity->classes[node]) || standstill->late
          || lead->cores + lead->queued < 2 * STK_QUIET_CORES)
        return FALSE;
    }
  return standstill->absent->len > 0 && standstill->exited->len == 0;
}

static void
report_long_step (const StkStandstill *standstill, GPtrArray *findings)
{
  StkFinding *finding = stk_finding_add (findings, &stk_rule_straggler, STK_SEVERITY_INFO);
  guint32 frame = stk_hang_find_absent_frame (standstill);
  g_autofree char *who = stk_name_activities (standstill->activity, standstill->absent,
                                              STK_NAME_OPENING);
  g_autofree char *where = stk_name_frame_id (standstill->activity, frame);

  finding->inconclusive = TRUE;
  stk_finding_blame (finding, standstill->absent);
  stk_finding_locate (finding, standstill->activity, frame);
  stk_finding_show_leads (finding, standstill->activity, standstill->absent);
  if (standstill->activity->of_dumps)
    /* Translators: processes, then a function with its file and line. */
    stk_finding_say (finding,
                     ngettext ("%s is busy in %s at this moment, and the others wait.",
                               "%s are busy in %s at this moment, and the others wait.",
                               standstill->absent->len),
                     who, where);
  else
    /* Translators: processes, then a function with its file and line. */
    stk_finding_say (finding,
                     ngettext ("%s was busy in %s for the whole recording, and the others waited.",
                               "%s were busy in %s for the whole recording, and the others waited.",
                               standstill->absent->len),
                     who, where);
  stk_hang_say_waiting (standstill, finding);
  stk_finding_advise (
      finding,
      _ ("A long step, such as saving a checkpoint, looks the same as an endless loop. Record for longer than a step to tell them apart."));
  stk_finding_check_host (finding, standstill->activity);
}

/* A rank that has ended, or waits in another collective, will not come after a pause. */
static gboolean
may_pause (const StkStandstill *standstill, double late_seconds)
{
  for (guint i = 0; i < standstill->absent->len; i++)
    {
      guint32 node = stk_standstill_find_stack (standstill->activity, standstill->absent->pdata[i]);

      if (node != STK_NONE && stk_hang_has_left (standstill->activity->classes[node]))
        return FALSE;
    }
  return late_seconds > 0 && late_seconds < LONGEST_PAUSE_SECONDS && standstill->exited->len == 0;
}

static void
say_standstill (const StkStandstill *standstill, StkFinding *finding, gboolean proven,
                double late_seconds)
{
  if (proven && late_seconds > 0)
    stk_finding_say (finding, _ ("The job has made no progress for the last %.0f s."),
                     late_seconds);
  else if (proven)
    stk_finding_say (finding, "%s", _ ("The job made no progress while it was recorded."));
  else if (all_spin (standstill))
    stk_finding_say (
        finding, "%s",
        _ ("The job may hang: every rank stayed in one call, which either spins while it waits for a GPU or for peers, or computes for that long."));
  else if (late_seconds > 0)
    {
      stk_finding_say (finding, _ ("The job may hang, but it has stood for only %.0f s."),
                       late_seconds);
      stk_finding_advise (finding, _ ("Record it again to be sure."));
    }
  else
    {
      stk_finding_say (finding, "%s", _ ("The job may hang, but a dump shows only one moment."));
      stk_finding_advise (finding, _ ("Record it for a few seconds to be sure."));
    }
}

static void
report (const StkStandstill *standstill, GPtrArray *findings)
{
  double late_seconds = stk_standstill_measure_late_stop (standstill);
  gboolean proven = (is_proven (standstill) && !all_spin (standstill)
                     && !may_pause (standstill, late_seconds))
                    || standstill->stopped->len > 0;
  StkFinding *finding = stk_finding_add (findings, &stk_rule_hang,
                                         proven ? STK_SEVERITY_PROBLEM : STK_SEVERITY_INFO);
  const StkRecordedProcess *recorded =
      ((StkProcessActivity *) standstill->waiting->members->pdata[0])->recorded;

  say_standstill (standstill, finding, proven, late_seconds);
  finding->inconclusive = !proven;

  if (standstill->exited->len > 0 || standstill->absent->len == 0)
    stk_hang_say_gone (standstill, finding);
  else
    {
      stk_finding_blame (finding, standstill->absent);
      stk_hang_say_absent (standstill, finding);
    }
  stk_hang_say_waiting (standstill, finding);
  stk_finding_show_leads (finding, standstill->activity,
                          standstill->absent->len > 0 ? standstill->absent
                                                      : standstill->waiting->members);
  if (recorded->seconds > 0)
    stk_finding_measure (finding, "seconds", _ ("Recorded for"), STK_FIGURE_SECONDS,
                         recorded->seconds);
  stk_finding_check_host (finding, standstill->activity);
}

/* Workers that share a model take every request together. One that still waits for its GPU while
 * the others are done has a kernel that does not end. */
static gboolean
report_lone_device_wait (const StkStandstill *standstill, GPtrArray *findings)
{
  const StkActivity *activity = standstill->activity;
  const StkPlace *place = standstill->waiting;
  g_autofree char *who = NULL;
  g_autofree char *where = NULL;
  StkFinding *finding;

  if (activity->of_dumps || place->stack_class.context != STK_MEANING_DEVICE
      || standstill->absent->len <= place->members->len)
    return FALSE;
  for (guint i = 0; i < standstill->absent->len; i++)
    if (stk_activity_classify_usual (activity,
                                     ((StkProcessActivity *) standstill->absent->pdata[i])->lead)
            .wait
        != STK_MEANING_IDLE)
      return FALSE;

  finding = stk_finding_add (findings, &stk_rule_hang, STK_SEVERITY_PROBLEM);
  who = stk_name_activities (activity, place->members, STK_NAME_OPENING);
  where = stk_name_frame_id (activity, place->frame);
  stk_finding_blame (finding, place->members);
  stk_finding_show_leads (finding, activity, place->members);
  stk_finding_locate (finding, activity, place->frame);
  /* Translators: processes, then a function with its file and line. */
  stk_finding_say (
      finding,
      ngettext (
          "%s has not come back from waiting for its GPU in %s, while its peers are idle.",
          "%s have not come back from waiting for their GPUs in %s, while their peers are idle.",
          place->members->len),
      who, where);
  stk_finding_advise (
      finding,
      _ ("Look at that GPU with nvidia-smi and for Xid errors in dmesg. CUDA_LAUNCH_BLOCKING=1 shows which kernel does not end."));
  return TRUE;
}

static void
run (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (StkStandstill) standstill = stk_standstill_new (activity, peers);

  if (standstill->waiting == NULL)
    return;
  if (report_lone_device_wait (standstill, findings))
    g_ptr_array_set_size (standstill->absent, 0);
  else if (!is_hang (standstill))
    return;
  else if (absent_ones_work (standstill))
    report_long_step (standstill, findings);
  else
    report (standstill, findings);
  for (guint i = 0; i < peers->members->len; i++)
    ((StkProcessActivity *) peers->members->pdata[i])->explained = TRUE;
  for (guint i = 0; i < standstill->absent->len; i++)
    {
      StkProcessActivity *process = g_ptr_array_index (standstill->absent, i);
      StkMeaning wait = (process->traced ? stk_activity_classify_usual (activity, process->lead)
                                         : activity->classes[process->lead->usual])
                            .wait;

      /* Other rules can tell more about these. */
      if (wait == STK_MEANING_LOADER || wait == STK_MEANING_LOCK || wait == STK_MEANING_JOIN
          || wait == STK_MEANING_RESULT)
        process->explained = FALSE;
    }
}

const StkRule stk_rule_hang = {
  .name = "hang",
  .label = N_ ("Hang"),
  .needs = STK_EVIDENCE_WAITS,
  .importance = 100,
  .means_standstill = TRUE,
  .run = run,
};

/* Peers that the others wait for. The victims look guilty, so the suspects are those that wait
 * least; one function's excess over their peers then tells a fault from noise. */
#include "config.h"

#include "analysis/rules/peers/excess.h"
#include "analysis/rules/peers/gpu-straggler.h"
#include "analysis/rules/peers/moving-straggler.h"
#include "analysis/rules/step-text.h"
#include "analysis/rules/waits.h"
#include "base/statistics.h"

#include <glib/gi18n.h>
#include <math.h>

/* The gap is the share of its time by which a process waits less than the others. Healthy peers
 * differ by up to SUSPICIOUS_GAP. A wider gap is a finding by itself from LEAST_GAP on; it must be
 * wider where the waits are only inferred, and wider still where a lack of cores explains it. */
#define SUSPICIOUS_GAP 0.06
#define LEAST_GAP 0.125
#define LEAST_UNCERTAIN_GAP 0.2
#define LEAST_CROWDED_GAP 0.4

/* A narrower gap counts if one function takes this much more of its time than of the others'. That
 * function is peculiar to it, or is at least a part of the work and not all of it. */
#define LEAST_EXCESS 0.1
#define PECULIAR_TIMES 2
#define PART_TIMES 1.25
#define LARGEST_PART 0.65

/* Two processes do the same work if their CPU times are within this factor, plus a clock tick. One
 * that uses MORE_WORK_TIMES as much surely does more. */
#define SAME_WORK_TIMES 1.15
#define CLOCK_SLACK 0.005
#define MORE_WORK_TIMES 1.25
/* Bad luck with the scheduler can add this part of the usual wait for a core to the gap, or this
 * share of the time where the clocks are unknown. */
#define UNLUCKY_PART 0.6
#define UNKNOWN_CROWDING 0.06

/* Peers have this much of their work in common. With little work, noise can take the slack away. */
#define COMMON_WORK 0.25
#define COMMON_WORK_SLACK 0.02
/* One that only passes messages on waits for the next for this much of its time. */
#define SERVER_WAIT 0.9
/* The extra time is waiting if CPU time makes up less than this part of the gap, in a process that
 * does not fill this much of a core. */
#define COMPUTING_PART 0.3
#define BUSY_CORES 0.6
/* A process with less of the longest one's time ended early. */
#define COMPARABLE_LENGTH 0.7

/* Quantiles of the peers' waits. */
#define MEDIAN 0.5
#define LONGEST 1
/* The stages of a pipeline differ by design. One is too slow if it works this many times as long.
 */
#define STAGE_IMBALANCE 1.6

typedef struct
{
  double cores;
  double queued;
  double collecting; /* shares of its time, from a trace */
  double gil;
} Clocks;

/* The peers that a suspect is compared with. */
typedef struct
{
  const StkActivity *activity;
  const StkPeerWaits *waits;
  gboolean ranks;
  GPtrArray *others;
  StkShares *of_others;
  Clocks clocks; /* the others' */
  double usual_wait;
} Baseline;

/* Means over the processes; `cores` is negative if any is unknown. */
static Clocks
read_clocks (const GPtrArray *processes)
{
  Clocks mean = { 0 };

  for (guint i = 0; i < processes->len; i++)
    {
      const StkThreadActivity *lead = ((const StkProcessActivity *) processes->pdata[i])->lead;

      if (lead == NULL || lead->cores < 0)
        return (Clocks){ .cores = -1 };
      mean.cores += lead->cores / processes->len;
      mean.queued += lead->queued / processes->len;
      if (lead->states[STK_STATE_GC] > 0)
        mean.collecting += stk_thread_share_in (lead, STK_STATE_GC) / lead->cores
                           * (lead->cores + lead->queued) / processes->len;
      mean.gil += stk_thread_share_in (lead, STK_STATE_GIL) / processes->len;
    }
  return mean;
}

/* It does no more than the others, but waits longer for a core. */
static gboolean
is_crowded (Clocks slow, Clocks others, double gap)
{
  return slow.cores >= 0 && others.cores >= 0
         && slow.cores < SAME_WORK_TIMES * others.cores + CLOCK_SLACK
         && slow.queued - others.queued >= gap / 2;
}

/* Whether it goes through the same loop as the others, unlike a parent or a busy server. */
static gboolean
shares_work (const Baseline *baseline, const StkShares *slow)
{
  const StkTally *theirs = baseline->of_others->sites;
  double common = 0;

  for (guint32 i = 0; i < theirs->n_items; i++)
    common += MIN (theirs->items[i].weight, stk_tally_get (slow->sites, theirs->items[i].key));
  if (baseline->waits->kind == STK_PEER_WAIT_COLLECTIVE)
    return common >= COMMON_WORK * theirs->total - COMMON_WORK_SLACK;
  return common > 0 && common >= COMMON_WORK * theirs->total;
}

/* A server's first rank holds the others back by waiting for requests. */
static gboolean
waits_for_work (const StkActivity *activity, const StkThreadActivity *lead, double gap)
{
  double idle = 0;

  for (guint i = 0; i < lead->stacks->len; i++)
    if (stk_activity_classify (activity, lead, stk_activity_stack (lead, i)).wait
        == STK_MEANING_IDLE)
      idle += stk_activity_stack (lead, i).weight;
  return idle >= gap / 2 * lead->total;
}

/* Two that both stand still hang, even when nothing tells which of them waits. */
static gboolean
nobody_moves (const Baseline *baseline, const StkProcessActivity *process)
{
  return baseline->waits->kind <= STK_PEER_WAIT_SOCKET && baseline->others->len == 1
         && baseline->of_others->sites->total == 0 && process->lead->steady == process->lead->total;
}

/* With only running threads and no duration, all that tells is who ran far more. */
static gboolean
ran_far_more (const Baseline *baseline, const StkProcessActivity *process)
{
  double usual = 0;

  for (guint i = 0; i < baseline->others->len; i++)
    usual += ((StkProcessActivity *) baseline->others->pdata[i])->recorded->total
             / baseline->others->len;
  return process->recorded->total >= PECULIAR_TIMES * usual;
}

/* On a crowded machine a process can be unlucky for seconds, and a little slower in everything. */
static double
allow_for_scheduling (Clocks slow, Clocks others)
{
  if (others.cores < 0)
    return UNKNOWN_CROWDING;
  return slow.cores >= MORE_WORK_TIMES * others.cores ? 0 : UNLUCKY_PART * others.queued;
}

static gboolean
is_excessive (const Baseline *baseline, const StkProcessActivity *process, StkExcess excess,
              double gap, double allowance)
{
  const StkPeerWaits *waits = baseline->waits;
  double extra = excess.share - excess.peer_share;
  gboolean uncertain = waits->may_be_computing || waits->kind <= STK_PEER_WAIT_POSSIBLE
                       || !process->sees_waits;
  gboolean peculiar = excess.share >= PECULIAR_TIMES * excess.peer_share;
  gboolean one_part = excess.share >= PART_TIMES * excess.peer_share
                      && extra >= LEAST_EXCESS + allowance
                      && excess.peer_share <= LARGEST_PART * baseline->of_others->sites->total;

  if (extra >= LEAST_EXCESS && (peculiar || one_part)
      && !stk_peer_waits_are_in (waits, excess.frame)
      && stk_exceeds_noise (excess.peer_share, extra, process->samples, waits->members->len))
    return TRUE;
  return gap >= (uncertain ? LEAST_UNCERTAIN_GAP : LEAST_GAP) + allowance
         && stk_exceeds_noise (baseline->usual_wait, -gap, process->samples, waits->members->len);
}

static gboolean
is_straggler (const Baseline *baseline, StkProcessActivity *process, double gap)
{
  g_autoptr (GPtrArray) alone = g_ptr_array_new ();
  g_autoptr (StkShares) shares = NULL;
  StkExcess excess;
  Clocks clocks;

  if (process->lead == NULL || nobody_moves (baseline, process)
      || waits_for_work (baseline->activity, process->lead, gap)
      || (!process->sees_waits && process->recorded->seconds <= 0
          && !ran_far_more (baseline, process)))
    return FALSE;

  /* Workers that take tasks from a queue differ too, but even the busiest of them waits a lot. */
  if (!baseline->ranks && baseline->waits->kind != STK_PEER_WAIT_COLLECTIVE
      && gap < baseline->usual_wait / 2)
    return FALSE;

  if (baseline->waits->of_stages
      && 1 - baseline->usual_wait + gap < STAGE_IMBALANCE * (1 - baseline->usual_wait))
    return FALSE;

  g_ptr_array_add (alone, process);
  clocks = read_clocks (alone);
  shares = stk_shares_new (baseline->waits, alone);
  excess = stk_find_excess (baseline->activity, shares, baseline->of_others);
  if (excess.frame == STK_NONE || (!baseline->ranks && !shares_work (baseline, shares))
      || (is_crowded (clocks, baseline->clocks, gap) && gap < LEAST_CROWDED_GAP))
    return FALSE;
  return is_excessive (baseline, process, excess, gap,
                       allow_for_scheduling (clocks, baseline->clocks));
}

static void
explain (StkFinding *finding, Clocks slow, Clocks others, double gap)
{
  if (is_crowded (slow, others, gap))
    stk_finding_advise (
        finding,
        _ ("It does no more work than the others, but waits longer for a CPU core. Look for other load on its machine, and at CPU pinning and limits."));
  else if (slow.collecting - others.collecting >= gap / 2)
    {
      stk_finding_say (finding, "%s", _ ("Most of the extra time is garbage collection."));
      stk_finding_advise (
          finding,
          _ ("Call gc.freeze() once the long-lived data is loaded, raise the thresholds with gc.set_threshold(), or keep that data in arrays instead of many small objects."));
    }
  else if (slow.gil - others.gil >= gap / 2)
    {
      /* The cause, which that rule names, comes first. */
      finding->importance = stk_rule_gil.importance - 1;
      stk_finding_say (
          finding, "%s",
          _ ("Most of the extra time is waiting for the GIL, which another of its threads holds."));
      stk_finding_advise (
          finding,
          _ ("That line is not the cause. Move the work of that other thread to a process."));
    }
  else if (slow.cores >= 0 && others.cores >= 0
           && slow.cores + slow.queued - others.cores - others.queued < COMPUTING_PART * gap
           && slow.cores + slow.queued < BUSY_CORES)
    stk_finding_advise (
        finding,
        _ ("The extra time is waiting, not computing. Look at that line for a sleep, a lock, or a slow disk or service, and move it out of the step."));
  else
    stk_finding_advise (
        finding,
        _ ("Find out why that function has more to do there: larger inputs, an uneven split of the data, or a branch that the others skip. Spread the work evenly, or move it out of the step."));
}

static void
report (const Baseline *baseline, const GPtrArray *slow, double slow_wait, GPtrArray *findings)
{
  const StkActivity *activity = baseline->activity;
  g_autoptr (StkShares) shares = stk_shares_new (baseline->waits, slow);
  StkExcess excess = stk_find_excess (activity, shares, baseline->of_others);
  StkFinding *finding = stk_finding_add (findings, &stk_rule_straggler, STK_SEVERITY_PROBLEM);
  g_autofree char *who = stk_name_activities (activity, slow, STK_NAME_OPENING);
  g_autofree char *where = stk_name_frame_id (activity, excess.frame);
  double gap = baseline->usual_wait - slow_wait;
  Clocks clocks = read_clocks (slow);

  stk_finding_blame (finding, slow);
  stk_finding_show_leads (finding, activity, slow);
  stk_finding_locate (finding, activity, excess.frame);
  stk_finding_say (
      finding, ngettext ("%s holds the others back.", "%s hold the others back.", slow->len), who);
  stk_finding_say (
      finding,
      /* Translators: %s is a function with its file and line. */
      ngettext (
          "It spends %.0f%% of its time in %s against %.0f%% on the others, which wait for it %.0f%% of the time.",
          "They spend %.0f%% of their time in %s against %.0f%% on the others, which wait for them %.0f%% of the time.",
          slow->len),
      100 * excess.share, where, 100 * excess.peer_share, 100 * gap);
  stk_finding_say (finding, _ ("Without this, the job could take up to %.0f%% less time."),
                   100 * gap);

  stk_finding_measure (finding, "share", _ ("Time in that function"), STK_FIGURE_SHARE,
                       excess.share);
  stk_finding_measure (finding, "peer_share", _ ("The same on the others"), STK_FIGURE_SHARE,
                       excess.peer_share);
  stk_finding_measure (finding, "wait_share", _ ("Time waiting for peers"), STK_FIGURE_SHARE,
                       slow_wait);
  stk_finding_measure (finding, "peer_wait_share", _ ("The others’ time waiting"), STK_FIGURE_SHARE,
                       baseline->usual_wait);
  stk_finding_measure (finding, "time_to_gain", _ ("Time to be gained"), STK_FIGURE_SHARE, gap);
  if (clocks.cores >= 0 && baseline->clocks.cores >= 0)
    {
      stk_finding_measure (finding, "cores", _ ("CPU cores used"), STK_FIGURE_NUMBER, clocks.cores);
      stk_finding_measure (finding, "peer_cores", _ ("CPU cores on the others"), STK_FIGURE_NUMBER,
                           baseline->clocks.cores);
    }
  if (baseline->waits->of_stages)
    stk_finding_advise (
        finding,
        _ ("These are the stages of a pipeline, and the slowest sets the pace. Move layers from it to the others."));
  else
    explain (finding, clocks, baseline->clocks, gap);
  stk_finding_tell_steps (finding, activity, ((StkProcessActivity *) slow->pdata[0]));
  if (slow->len == 1)
    stk_finding_allow_for_once (finding, activity, ((StkProcessActivity *) slow->pdata[0])->lead);
  stk_finding_check_host (finding, activity);
}

/* A master or a parameter server does nothing but receive, in a function that no peer runs. */
static gboolean
only_serves (const StkActivity *activity, const StkProcessActivity *process, const GPtrArray *peers)
{
  const StkThreadActivity *lead = process->lead;
  guint32 function;

  if (lead == NULL || process != peers->pdata[0] || lead->steady < SERVER_WAIT * lead->total
      || !(stk_activity_is_in_call (activity, lead->usual, "recv")
           || g_strcmp0 (stk_profile_status (activity->profile, lead->usual_status)->call, "recv")
                  == 0))
    return FALSE;
  function = stk_activity_function (activity, stk_activity_own_frame (activity, lead->usual));
  for (guint i = 1; i < peers->len; i++)
    {
      const StkThreadActivity *other = ((const StkProcessActivity *) peers->pdata[i])->lead;

      if (other != NULL && stk_activity_weigh_function (activity, other, function) > 0)
        return FALSE;
    }
  return TRUE;
}

/* One that ends early, or ran at another time, has not done the same work. */
static GPtrArray *
list_comparable (const StkActivity *activity, const StkPeers *peers)
{
  g_autoptr (GPtrArray) open = stk_peers_list_open (peers);
  GPtrArray *comparable = g_ptr_array_new ();
  double longest = 0, its_offset = 0, most_ticks = 0;

  for (guint i = 0; i < open->len; i++)
    {
      const StkProcessActivity *process = g_ptr_array_index (open, i);

      if (process->recorded->seconds > longest)
        its_offset = process->recorded->offset;
      longest = MAX (longest, process->recorded->seconds);
      most_ticks = MAX (most_ticks, process->ticks);
    }
  for (guint i = 0; i < open->len; i++)
    {
      StkProcessActivity *process = g_ptr_array_index (open, i);
      const StkRecordedProcess *recorded = process->recorded;

      if (peers->role == STK_ROLE_RANK && only_serves (activity, process, open))
        continue;
      if (recorded->offset >= 0 && fabs (recorded->offset - its_offset) > longest / 2
          && longest > 0)
        continue;
      if (recorded->seconds > 0
              ? !recorded->exited || recorded->seconds >= COMPARABLE_LENGTH * longest
              : process->ticks >= COMPARABLE_LENGTH * most_ticks)
        g_ptr_array_add (comparable, process);
    }
  return comparable;
}

/* Those that wait as much as the share `quantile` of all, or more, are taken for the norm. */
static gboolean
find_stragglers (Baseline *baseline, double quantile, GPtrArray *findings)
{
  const StkPeerWaits *waits = baseline->waits;
  const GPtrArray *members = waits->members;
  const double *shares = (const double *) waits->shares->data;
  g_autoptr (GPtrArray) slow = g_ptr_array_new ();
  g_autoptr (StkShares) of_others = NULL;
  double usual = stk_quantile (shares, members->len, quantile);
  double widest = usual - stk_quantile (shares, members->len, 0);
  double suspect_below = usual - MAX (SUSPICIOUS_GAP, widest / 2);
  double slow_wait = 0;

  g_ptr_array_set_size (baseline->others, 0);
  baseline->usual_wait = 0;
  if (widest < (quantile < LONGEST ? SUSPICIOUS_GAP : LEAST_UNCERTAIN_GAP))
    return FALSE;
  for (guint i = 0; i < members->len; i++)
    if (shares[i] > suspect_below)
      {
        g_ptr_array_add (baseline->others, members->pdata[i]);
        baseline->usual_wait += (shares[i] - baseline->usual_wait) / baseline->others->len;
      }
  baseline->of_others = of_others = stk_shares_new (waits, baseline->others);
  baseline->clocks = read_clocks (baseline->others);

  for (guint i = 0; i < members->len; i++)
    if (shares[i] <= suspect_below
        && is_straggler (baseline, members->pdata[i], baseline->usual_wait - shares[i]))
      {
        g_ptr_array_add (slow, members->pdata[i]);
        slow_wait += (shares[i] - slow_wait) / slow->len;
      }
  if (slow->len == 0)
    return FALSE;

  report (baseline, slow, slow_wait, findings);
  return TRUE;
}

static void
run (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (GPtrArray) members = list_comparable (activity, peers);
  g_autoptr (GPtrArray) others = g_ptr_array_new ();
  g_autoptr (StkPeerWaits) waits = NULL;
  Baseline baseline = { .activity = activity,
                        .ranks = peers->role == STK_ROLE_RANK,
                        .others = others };

  if (stk_activity_gpu (activity, peers->members->pdata[0]) != NULL)
    {
      stk_find_gpu_straggler (activity, peers->members, findings);
      return;
    }
  if (members->len < 2)
    return;
  baseline.waits = waits = stk_peer_waits_new (activity, members, peers->role);
  if (waits == NULL || members->len < 2)
    return;

  /* Only ranks are known to depend on each other when a busy line is all there is to see. */
  if (waits->kind <= STK_PEER_WAIT_POSSIBLE && !baseline.ranks && read_clocks (members).cores >= 0)
    return;
  /* Where ranks surely wait for each other, most of them may be the slow ones. */
  if (find_stragglers (&baseline, MEDIAN, findings)
      || (waits->kind == STK_PEER_WAIT_COLLECTIVE && !waits->may_be_computing && !waits->of_stages
          && (stk_find_moving_straggler (activity, waits, findings)
              || (baseline.ranks && find_stragglers (&baseline, LONGEST, findings)))))
    for (guint i = 0; i < members->len; i++)
      ((StkProcessActivity *) members->pdata[i])->explained = TRUE;
}

const StkRule stk_rule_straggler = {
  .name = "straggler",
  .label = N_ ("Straggler"),
  .needs = STK_EVIDENCE_SAMPLES,
  .importance = 60,
  .run = run,
};

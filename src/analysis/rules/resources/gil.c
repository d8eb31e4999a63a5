/* Threads that want to run, and take turns on one core. A trace shows it; without one, the clocks
 * do. */
#include "config.h"

#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>

/* On average, this many threads wait for the GIL while the process has this much of a core. */
#define LEAST_WAITING_THREADS 0.4
#define LEAST_RUNNING 0.6
/* A thread that sleeps this much in one place is a timer, unless it computes too. */
#define SLEEPER_SHARE 0.25
/* A second function is named if it holds the GIL this much as long as the first. */
#define RIVAL_PART 0.7

typedef struct
{
  GPtrArray *threads;
  StkTally *sites;
  double cores;
  double wanted; /* the cores that they would use without the GIL */
} Contest;

/* A heartbeat also waits for the GIL each time that it wakes, and is none the worse for it. */
static gboolean
loses_work (const StkActivity *activity, const StkThreadActivity *thread)
{
  if (activity->classes[thread->usual].in_background)
    return FALSE;
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (thread, i);
      const StkStatus *status = stk_activity_status (activity, stack);

      if (status->state == STK_STATE_WAITING
          && (status->wait.kind == STK_WAIT_SLEEP
              || (status->wait.kind == STK_WAIT_LOCK && (status->flags & STK_SAMPLE_TIMED)))
          && stack.weight >= SLEEPER_SHARE * thread->total)
        return thread->cores >= STK_QUIET_CORES;
    }
  return TRUE;
}

static gboolean
add_measured_contenders (const StkActivity *activity, const StkProcessActivity *process,
                         Contest *contest)
{
  double waiting = 0, running = 0, holding = 0;

  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      waiting += loses_work (activity, thread) ? stk_thread_share_in (thread, STK_STATE_GIL) : 0;
      running += thread->cores + thread->queued;
      for (guint j = 0; j < thread->stacks->len; j++)
        if (stk_activity_status (activity, stk_activity_stack (thread, j))->flags
            & STK_SAMPLE_HOLDS_GIL)
          holding += stk_activity_stack (thread, j).weight;
    }
  if (waiting < LEAST_WAITING_THREADS || running < LEAST_RUNNING || holding == 0)
    return FALSE;

  contest->wanted += waiting + running;
  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      contest->cores += thread->cores;
      if (thread->states[STK_STATE_GIL] + thread->states[STK_STATE_RUNNING]
          >= STK_QUIET_CORES * thread->total)
        g_ptr_array_add (contest->threads, thread);
      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);

          if (stk_activity_status (activity, stack)->flags & STK_SAMPLE_HOLDS_GIL)
            stk_tally_add (contest->sites, stk_activity_own_place (activity, stack.node),
                           stack.weight);
        }
    }
  return TRUE;
}

static gboolean
add_contenders (const StkActivity *activity, const StkProcessActivity *process, Contest *contest)
{
  guint before = contest->threads->len;

  if (stk_activity_has_trace (activity, process))
    return add_measured_contenders (activity, process, contest);

  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (!thread->contends)
        continue;
      g_ptr_array_add (contest->threads, thread);
      contest->cores += thread->cores;
      contest->wanted += process->sees_waits ? (thread->total - thread->waiting) / process->ticks
                                             : 1;
      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);

          if (activity->classes[stack.node].wait == STK_MEANING_NONE)
            stk_tally_add (
                contest->sites,
                stk_activity_frame (activity, stk_activity_own_frame (activity, stack.node)),
                stack.weight);
        }
    }
  return contest->threads->len > before;
}

/* Samples can't tell a thread that works from one that polls a flag, so both are named. */
static void
say_rival (const StkActivity *activity, const StkTally *sites, StkTallyItem top,
           StkFinding *finding)
{
  g_autoptr (StkTally) others = stk_tally_new ();
  g_autofree char *where = NULL;
  StkTallyItem rival;

  for (guint32 i = 0; i < sites->n_items; i++)
    if (stk_profile_frame (activity->profile, sites->items[i].key).function != finding->function_id)
      stk_tally_add (others, sites->items[i].key, sites->items[i].weight);
  rival = stk_top_function (activity, others);
  if (rival.weight < RIVAL_PART * top.weight)
    return;
  where = stk_name_frame_id (activity, rival.key);
  /* Translators: %s is a function with its file and line. */
  stk_finding_say (finding, _ ("Nearly as much goes to %s."), where);
  stk_finding_advise (
      finding, _ ("If one of the two only polls a flag, have it wait on an Event or a Queue."));
}

static void
run (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (GPtrArray) processes = g_ptr_array_new ();
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  g_autoptr (StkTally) sites = stk_tally_new ();
  g_autofree char *who = NULL;
  g_autofree char *where = NULL;
  Contest contest = { threads, sites };
  StkFinding *finding;
  StkTallyItem top;
  guint n_threads;

  for (guint i = 0; i < peers->members->len; i++)
    {
      StkProcessActivity *process = g_ptr_array_index (peers->members, i);

      if (process->usable && add_contenders (activity, process, &contest))
        g_ptr_array_add (processes, process);
    }
  if (sites->total == 0)
    return;
  for (guint i = 0; i < processes->len; i++)
    ((StkProcessActivity *) processes->pdata[i])->explained = TRUE;

  finding = stk_finding_add (findings, &stk_rule_gil, STK_SEVERITY_PROBLEM);
  top = stk_top_function (activity, sites);
  who = stk_name_activities (activity, processes, STK_NAME_OPENING);
  where = stk_name_frame_id (activity, top.key);
  n_threads = threads->len / processes->len;
  stk_finding_blame (finding, processes);
  stk_finding_locate (finding, activity, top.key);
  for (guint i = 0; i < threads->len; i++)
    stk_finding_show (finding, activity, g_ptr_array_index (threads, i));

  stk_finding_say (finding,
                   ngettext ("%s is held to one core by the GIL.",
                             "%s are each held to one core by the GIL.", processes->len),
                   who);
  stk_finding_say (finding,
                   /* Translators: %s is a function with its file and line. */
                   ngettext ("%u thread wants to run and gets %.2f cores, mostly in %s.",
                             "%u threads want to run and share %.2f cores, mostly in %s.",
                             n_threads),
                   n_threads, contest.cores / processes->len, where);
  say_rival (activity, sites, top, finding);
  if (contest.cores / processes->len < LEAST_RUNNING)
    stk_finding_say (finding, "%s", _ ("The machine is short of cores as well."));
  stk_finding_measure (finding, "threads", _ ("Threads that take turns"), STK_FIGURE_COUNT,
                       n_threads);
  stk_finding_measure (finding, "cores", _ ("CPU cores used"), STK_FIGURE_NUMBER,
                       contest.cores / processes->len);
  stk_finding_measure (finding, "cores_wanted", _ ("CPU cores that they could use"),
                       STK_FIGURE_NUMBER, contest.wanted / processes->len);
  stk_finding_measure (finding, "share", _ ("Time in that function"), STK_FIGURE_SHARE,
                       top.weight / sites->total);
  stk_finding_advise (
      finding,
      _ ("More threads will not help. Run that function in processes (ProcessPoolExecutor), in a library that releases the GIL such as NumPy, or on a free-threaded Python."));
}

const StkRule stk_rule_gil = {
  .name = "gil",
  .label = N_ ("GIL Contention"),
  .needs = STK_EVIDENCE_SAMPLES | STK_EVIDENCE_CLOCKS,
  .importance = 50,
  .run = run,
};

#include "config.h"

#include "analysis/rules/time/convoy.h"

#include <glib/gi18n.h>

/* This many threads of a process wait on average, for this much of their time. */
#define FEWEST_THREADS 1.5
#define LEAST_SHARE 0.5
/* With this many at work past the line, it is a semaphore, which limits them on purpose. */
#define MOST_THROUGH 1.5

/* The heaviest stack that waits for a lock at the line, with the weight of all that do. */
static StkStack
find_gate (const StkActivity *activity, const StkWorkload *workload, guint32 place)
{
  StkStack gate = { STK_NONE };
  double weight = 0;

  for (guint i = 0; i < workload->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (workload->threads, i);

      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);

          if (stk_activity_own_place (activity, stack.node) != place
              || stk_activity_classify (activity, thread, stack).wait != STK_MEANING_LOCK)
            continue;
          weight += stack.weight;
          if (stack.weight > gate.weight)
            gate = stack;
        }
    }
  gate.weight = weight;
  return gate;
}

/* Where the threads are that have got past the gate, and not yet left its function. */
static StkTally *
weigh_holders (const StkActivity *activity, const StkWorkload *workload, guint32 gate)
{
  guint32 function = stk_activity_function (activity, stk_activity_own_frame (activity, gate));
  StkTally *places = stk_tally_new ();

  for (guint i = 0; i < workload->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (workload->threads, i);

      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);

          if (stk_activity_is_in_function (activity, stack.node, function)
              && stk_activity_is_past (activity, stack.node, gate))
            stk_tally_add (places, stk_activity_own_place (activity, stack.node), stack.weight);
        }
    }
  return places;
}

/* What they do there is what makes the others wait. */
static void
say_holders (const StkActivity *activity, const StkTally *holders, StkFinding *finding)
{
  StkTallyItem top = stk_top_function (activity, holders);
  g_autofree char *where = NULL;

  if (2 * top.weight <= holders->total)
    return;
  where = stk_name_frame_id (activity, top.key);
  /* Translators: %s is a function with its file and line. */
  stk_finding_say (finding, _ ("Those that get past that line spend most of their time in %s."),
                   where);
}

gboolean
stk_find_convoy (const StkActivity *activity, const StkWorkload *workload, StkTallyItem top,
                 GPtrArray *findings)
{
  StkStack gate = find_gate (activity, workload, top.key);
  double share = gate.weight / workload->total;
  double n_queued = gate.weight / workload->ticks;
  g_autoptr (StkTally) holders = NULL;
  g_autofree char *who = NULL;
  g_autofree char *where = NULL;
  StkFinding *finding;
  gboolean is_pool;

  if (n_queued < FEWEST_THREADS || share < LEAST_SHARE
      || !((StkProcessActivity *) workload->processes->pdata[0])->traced)
    return FALSE;

  is_pool = activity->classes[gate.node].in_connection_pool;
  holders = weigh_holders (activity, workload, gate.node);
  if (!is_pool && stk_activity_status (activity, gate)->wait.holder == 0
      && holders->total >= MOST_THROUGH * workload->ticks)
    return FALSE;

  finding = stk_workload_add_finding (workload, activity, findings,
                                      is_pool ? &stk_rule_saturated : &stk_rule_blocking, top.key,
                                      share);
  finding->severity = STK_SEVERITY_PROBLEM;
  who = stk_name_activities (activity, workload->processes, STK_NAME_WITHIN);
  where = stk_name_frame_id (activity, top.key);
  /* Translators: a percentage, processes as in "ranks 0-2", and a function with its file and line.
   */
  stk_finding_say (
      finding,
      is_pool ? _ ("%.0f%% of the working time of %s goes to waiting for a free connection in %s.")
              : _ ("%.0f%% of the working time of %s goes to waiting for a lock in %s."),
      100 * share, who, where);
  stk_finding_say (finding,
                   is_pool ? _ ("On average %.1f threads queue for the connection pool.")
                           : _ ("On average %.1f threads queue for it, so they run one at a time."),
                   n_queued);
  say_holders (activity, holders, finding);
  stk_finding_note (finding, "cause", _ ("Waits for"),
                    stk_meaning_to_string (is_pool ? STK_MEANING_CONNECTION : STK_MEANING_LOCK));
  stk_finding_advise (
      finding,
      is_pool ? _ ("Give each connection back before doing anything slow, or make the pool larger.")
              : _ ("Hold the lock for less time, above all not across I/O, or split it."));
  return TRUE;
}

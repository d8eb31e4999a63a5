#include "config.h"

#include "analysis/rules/time/convoy.h"

#include <glib/gi18n.h>

/* This many threads of a process wait on average, for this much of their time. */
#define FEWEST_THREADS 1.5
#define LEAST_SHARE 0.5

/* The heaviest stack that waits for a lock at the line. */
static guint32
find_gate (const StkActivity *activity, const StkWorkload *workload, guint32 place)
{
  StkStack gate = { STK_NONE };

  for (guint i = 0; i < workload->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (workload->threads, i);

      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);

          if (stack.weight > gate.weight && stk_activity_own_place (activity, stack.node) == place
              && stk_activity_classify (activity, thread, stack).wait == STK_MEANING_LOCK)
            gate = stack;
        }
    }
  return gate.node;
}

/* What the threads do once they are through is what makes the others wait. */
static void
say_holders (const StkActivity *activity, const StkWorkload *workload, guint32 gate,
             StkFinding *finding)
{
  g_autoptr (StkTally) places = stk_tally_new ();
  g_autofree char *where = NULL;
  StkTallyItem top;

  for (guint i = 0; i < workload->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (workload->threads, i);

      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);

          if (stk_activity_is_past (activity, stack.node, gate))
            stk_tally_add (places, stk_activity_own_place (activity, stack.node), stack.weight);
        }
    }
  top = stk_top_function (activity, places);
  if (2 * top.weight <= places->total)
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
  double share = top.weight / workload->total, n_queued = top.weight / workload->ticks;
  guint32 gate = find_gate (activity, workload, top.key);
  g_autofree char *who = NULL;
  g_autofree char *where = NULL;
  StkFinding *finding;
  gboolean is_pool;

  if (gate == STK_NONE || n_queued < FEWEST_THREADS || share < LEAST_SHARE
      || !((StkProcessActivity *) workload->processes->pdata[0])->traced)
    return FALSE;

  is_pool = activity->classes[gate].in_connection_pool;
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
  say_holders (activity, workload, gate, finding);
  stk_finding_note (finding, "cause", _ ("Waits for"),
                    stk_meaning_to_string (is_pool ? STK_MEANING_CONNECTION : STK_MEANING_LOCK));
  stk_finding_advise (
      finding,
      is_pool ? _ ("Give each connection back before doing anything slow, or make the pool larger.")
              : _ ("Hold the lock for less time, above all not across I/O, or split it."));
  return TRUE;
}

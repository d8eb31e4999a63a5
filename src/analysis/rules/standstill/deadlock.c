/* Threads and processes that wait for each other in a circle. */
#include "config.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/finding-builder.h"
#include "analysis/rules/standstill/chain.h"
#include "analysis/rules/standstill/unseen-locks.h"

#include <glib/gi18n.h>

/* Cycles at one place in the code, as when every worker has the same deadlock. */
typedef struct
{
  const StkWaiter *first;
  GPtrArray *threads;
} Deadlock;

static void
clear_deadlock (gpointer data)
{
  g_ptr_array_unref (((Deadlock *) data)->threads);
}

/* A chain is easiest to follow from the user's own code, and from the first process and thread. */
static const StkWaiter *
choose_first (const StkWaiter *any)
{
  const StkWaiter *best = any;

  for (const StkWaiter *waiter = any->next; waiter != any; waiter = waiter->next)
    {
      int by_code = (waiter->stack_class.own_frame != STK_NONE)
                    - (best->stack_class.own_frame != STK_NONE);

      if (by_code > 0 || (by_code == 0 && waiter < best))
        best = waiter;
    }
  return best;
}

static gboolean
cycle_has (const StkWaiter *first, StkAwaited awaited)
{
  const StkWaiter *waiter = first;

  while (waiter->awaits != awaited && waiter->next != first)
    waiter = waiter->next;
  return waiter->awaits == awaited;
}

/* A wait with a timeout breaks the circle, and only time can show that it does not. */
static gboolean
is_proven (const StkWaiter *first)
{
  const StkWaiter *waiter = first;

  do
    if ((waiter->status->flags & STK_SAMPLE_TIMED) && waiter->thread->stall.seconds == 0)
      return FALSE;
  while ((waiter = waiter->next) != first);
  return TRUE;
}

/* Another thread may end the circle in time: as the slow reader of a full pipe, or by ending a
 * child whose main thread only watches its input. */
static gboolean
may_be_broken (const StkWaiter *first)
{
  const StkWaiter *waiter = first;

  do
    if (waiter->next->has_company
        && (waiter->awaits == STK_AWAITS_READER
            || (waiter->awaits == STK_AWAITS_CHILD && waiter->next->awaits == STK_AWAITS_WRITER)))
      return TRUE;
  while ((waiter = waiter->next) != first);
  return FALSE;
}

static const char *
choose_advice (const StkWaiter *first)
{
  if (first->next == first && first->awaits == STK_AWAITS_HOLDER)
    return _ ("Use an RLock there, or release the lock before the call that takes it again.");
  if (cycle_has (first, STK_AWAITS_READER))
    return _ (
        "A pipe holds only 64 kB. Read the queue or the pipe before you wait for its writer to end; for a subprocess, use communicate().");
  if (cycle_has (first, STK_AWAITS_WRITER))
    return _ (
        "Each side waits for the other to go first. Send the message that ends the exchange, or close the pipe, before you wait.");
  if (cycle_has (first, STK_AWAITS_THREAD) || cycle_has (first, STK_AWAITS_CHILD))
    return _ ("Release the lock before you wait for the thread or process that needs it.");
  return _ (
      "Take these locks in the same order everywhere, or release the first before the call that takes the second.");
}

static void
report (const StkActivity *activity, const Deadlock *deadlock, GPtrArray *findings)
{
  const StkWaiter *first = deadlock->first;
  gboolean certain = !may_be_broken (first);
  StkFinding *finding = stk_finding_add (findings, &stk_rule_deadlock,
                                         certain ? STK_SEVERITY_PROBLEM : STK_SEVERITY_INFO);
  g_autofree char *who = NULL;

  stk_finding_blame_threads (finding, activity, deadlock->threads);
  stk_finding_locate (finding, activity,
                      stk_activity_own_place (activity, first->thread->stall.stack.node));
  who = stk_name_processes (activity->capture, finding->processes, STK_NAME_OPENING);
  finding->inconclusive = !certain;
  stk_finding_say (
      finding,
      certain
          ? ngettext ("%s is deadlocked.", "%s are deadlocked.", finding->processes->len)
          : ngettext ("%s may be deadlocked.", "%s may be deadlocked.", finding->processes->len),
      who);
  stk_finding_tell_chain (finding, activity, first);
  if (!certain && cycle_has (first, STK_AWAITS_READER))
    stk_finding_say (finding, "%s", _ ("If another thread reads that pipe, it is only slow."));
  stk_finding_advise (finding, choose_advice (first));
  stk_finding_measure (finding, "threads", _ ("Threads that are stuck"), STK_FIGURE_COUNT,
                       deadlock->threads->len);
  if (first->thread->stall.seconds > 0)
    stk_finding_measure (finding, "seconds", _ ("Stuck for at least"), STK_FIGURE_SECONDS,
                         first->thread->stall.seconds);
}

static void
add_cycle (const StkActivity *activity, GArray *deadlocks, const StkWaiter *first)
{
  guint32 place = stk_activity_own_place (activity, first->thread->stall.stack.node);
  const StkWaiter *waiter = first;
  guint i = 0;

  while (i < deadlocks->len
         && stk_activity_own_place (
                activity, g_array_index (deadlocks, Deadlock, i).first->thread->stall.stack.node)
                != place)
    i++;
  if (i == deadlocks->len)
    g_array_append_vals (deadlocks, &(Deadlock){ first, g_ptr_array_new () }, 1);
  do
    g_ptr_array_add (g_array_index (deadlocks, Deadlock, i).threads, waiter->thread);
  while ((waiter = waiter->next) != first);
}

static void
run_on_job (StkActivity *activity, GPtrArray *findings)
{
  g_autoptr (StkWaitGraph) graph = stk_wait_graph_new (activity);
  g_autoptr (GArray) deadlocks = g_array_new (FALSE, FALSE, sizeof (Deadlock));

  g_array_set_clear_func (deadlocks, clear_deadlock);
  for (guint32 i = 0; i < graph->n_waiters; i++)
    {
      StkWaiter *waiter = &graph->waiters[i];

      if (waiter->thread == NULL || !stk_waiter_find_root (waiter)->in_cycle
          || !is_proven (stk_waiter_find_root (waiter)))
        continue;
      waiter->thread->process->explained = TRUE;
      if (waiter->in_cycle && choose_first (waiter) == waiter)
        add_cycle (activity, deadlocks, waiter);
    }
  for (guint i = 0; i < deadlocks->len; i++)
    report (activity, &g_array_index (deadlocks, Deadlock, i), findings);
}

const StkRule stk_rule_deadlock = {
  .name = "deadlock",
  .label = N_ ("Deadlock"),
  .needs = STK_EVIDENCE_WAITS,
  .importance = 90,
  .means_standstill = TRUE,
  .run = stk_find_unseen_deadlocks,
  .run_on_job = run_on_job,
};

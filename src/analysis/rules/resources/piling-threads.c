#include "config.h"

#include "analysis/rules/resources/piling-threads.h"

#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>

/* More than a pool's usual limit, which starts its threads on demand too. */
#define FEWEST_NEW_THREADS 70
/* They keep coming: at least this many began in each half of the recording. */
#define FEWEST_IN_EACH_HALF 20

/* A thread for each connection is no leak, so only untimed waits for locks and queues count. */
static gboolean
is_new_and_waits (const StkActivity *activity, const StkThreadActivity *thread)
{
  return !thread->ended && !stk_thread_was_always_there (thread)
         && thread->stall.stack.node != STK_NONE
         && activity->classes[thread->stall.stack.node].own_frame != STK_NONE
         && stk_activity_status (activity, thread->stall.stack)->wait.kind == STK_WAIT_LOCK
         && !(stk_activity_status (activity, thread->stall.stack)->flags & STK_SAMPLE_TIMED);
}

static void
judge (const StkActivity *activity, StkProcessActivity *process, GPtrArray *findings)
{
  g_autoptr (StkTally) places = stk_tally_new ();
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  g_autofree char *who = NULL;
  g_autofree char *where = NULL;
  StkFinding *finding;
  StkTallyItem top;
  guint n_early = 0;

  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      /* As many may leave a place as come to it. */
      if (thread->ended)
        stk_tally_add (places, stk_activity_own_place (activity, thread->usual), -1);
      if (!is_new_and_waits (activity, thread))
        continue;
      g_ptr_array_add (threads, thread);
      stk_tally_add (places, stk_activity_own_place (activity, thread->stall.stack.node), 1);
      n_early += 2 * thread->total > process->ticks;
    }
  top = stk_tally_top (places);
  if (top.weight < FEWEST_NEW_THREADS
      || MIN (n_early, threads->len - n_early) < FEWEST_IN_EACH_HALF)
    return;

  finding = stk_finding_add (findings, &stk_rule_memory_growth, STK_SEVERITY_PROBLEM);
  finding->importance++;
  who = stk_name_activity (activity, process, STK_NAME_OPENING);
  where = stk_name_frame_id (activity, top.key);
  stk_finding_blame_threads (finding, activity, threads);
  stk_finding_locate (finding, activity, top.key);
  /* Translators: a process, a number, and a function with its file and line. */
  stk_finding_say (finding,
                   _ ("%s keeps starting threads that do not end: %.0f new ones wait in %s."), who,
                   top.weight, where);
  stk_finding_advise (
      finding, _ ("Give that wait a timeout, or use a pool with a fixed number of threads."));
  process->explained = TRUE;
}

void
stk_find_piling_threads (StkActivity *activity, GPtrArray *findings)
{
  for (guint32 i = 0; i < activity->n_processes; i++)
    if (stk_activity_has_trace (activity, &activity->processes[i]))
      judge (activity, &activity->processes[i], findings);
}

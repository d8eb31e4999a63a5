#include "config.h"

#include "analysis/rules/standstill/unseen-locks.h"

#include "analysis/rules/finding-builder.h"
#include "analysis/rules/waits.h"

#include <glib/gi18n.h>

#define MOST_LISTED 4
/* A thread that uses more of a core than this did not wait all the time. */
#define LOCKED_CORES 0.02

typedef enum
{
  FREE,
  SUSPECT, /* it stands on a line of the user's, and nothing says what for */
  LOCKED,
} Judgement;

static Judgement
judge_thread (const StkActivity *activity, const StkThreadActivity *thread)
{
  StkStackClass stack_class = stk_activity_classify_usual (activity, thread);

  if (thread->steady < thread->total || !stk_thread_was_always_there (thread)
      || stack_class.own_frame == STK_NONE || stk_stack_class_meets_peers (stack_class)
      || thread->cores > LOCKED_CORES || stk_was_woken (activity, thread))
    return FREE;
  if (stack_class.wait == STK_MEANING_LOCK)
    return activity->of_dumps && thread->cores < 0 ? SUSPECT : LOCKED;
  if (!stack_class.own || thread->kernel_wait != STK_MEANING_NONE)
    return stack_class.own && thread->kernel_wait == STK_MEANING_LOCK ? SUSPECT : FREE;
  return stack_class.wait == STK_MEANING_BLOCKED || stack_class.wait == STK_MEANING_NONE ? SUSPECT
                                                                                         : FREE;
}

static gboolean
someone_joins (const StkActivity *activity, const StkProcessActivity *process)
{
  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (activity->classes[thread->usual].wait == STK_MEANING_JOIN
          && thread->steady == thread->total)
        return TRUE;
    }
  return FALSE;
}

/* `with lock` and SimpleQueue.get() are both C calls in which the kernel sees a lock. Only a
 * library's frame tells that it is one. */
static gboolean
are_surely_locks (const StkActivity *activity, const GPtrArray *threads)
{
  for (guint i = 0; i < threads->len; i++)
    if (activity->classes[((const StkThreadActivity *) threads->pdata[i])->usual].wait
        == STK_MEANING_LOCK)
      return TRUE;
  return FALSE;
}

/* Workers that take tasks from a SimpleQueue all wait on one line. A cycle takes two. */
static gboolean
wait_on_one_line (const StkActivity *activity, const GPtrArray *threads)
{
  guint32 first = stk_activity_frame (activity,
                                      ((const StkThreadActivity *) threads->pdata[0])->usual);

  for (guint i = 1; i < threads->len; i++)
    if (stk_activity_frame (activity, ((const StkThreadActivity *) threads->pdata[i])->usual)
        != first)
      return FALSE;
  return TRUE;
}

/* Whether a thread is left that could fill a queue on which the others wait. */
static gboolean
has_free_thread (const StkActivity *activity, const StkProcessActivity *process)
{
  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (judge_thread (activity, thread) != LOCKED
          && (activity->classes[thread->usual].wait != STK_MEANING_JOIN
              || thread->steady < thread->total))
        return TRUE;
    }
  return stk_activity_used_cpu (process);
}

static Judgement
judge_process (const StkActivity *activity, const StkProcessActivity *process, GPtrArray *stuck)
{
  g_autoptr (GPtrArray) locked = g_ptr_array_new ();
  g_autoptr (GPtrArray) suspects = g_ptr_array_new ();
  gboolean joined = someone_joins (activity, process);

  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);
      Judgement judgement = judge_thread (activity, thread);

      if (judgement != FREE)
        g_ptr_array_add (judgement == LOCKED ? locked : suspects, thread);
    }

  if (are_surely_locks (activity, locked)
          ? locked->len > 1
                || (!stk_activity_used_cpu (process)
                    && (joined || ((StkThreadActivity *) locked->pdata[0])->main))
          : locked->len > 1 && !wait_on_one_line (activity, locked)
                && !has_free_thread (activity, process))
    {
      g_ptr_array_extend (stuck, locked, NULL, NULL);
      return LOCKED;
    }

  g_ptr_array_extend (suspects, locked, NULL, NULL);
  if (suspects->len < 2 || !(joined || locked->len > 1) || wait_on_one_line (activity, suspects))
    return FREE;
  g_ptr_array_extend (stuck, suspects, NULL, NULL);
  return SUSPECT;
}

static void
say_places (const StkActivity *activity, StkFinding *finding, const GPtrArray *stuck)
{
  g_autoptr (StkTally) places = stk_tally_new ();

  for (guint i = 0; i < stuck->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (stuck, i);

      stk_tally_add (
          places, stk_activity_frame (activity, stk_activity_own_frame (activity, thread->usual)),
          1);
      stk_finding_show (finding, activity, thread);
    }
  stk_tally_sort (places);
  stk_finding_locate (finding, activity, places->items[0].key);
  for (guint32 i = 0; i < MIN (places->n_items, MOST_LISTED); i++)
    {
      g_autofree char *where = stk_name_frame_id (activity, places->items[i].key);
      guint n = (guint) places->items[i].weight;

      /* Translators: a number of threads, then a function with its file and line. */
      stk_finding_say (finding, ngettext ("%u thread waits in %s.", "%u threads wait in %s.", n), n,
                       where);
    }
  stk_finding_measure (finding, "threads", _ ("Threads that are stuck"), STK_FIGURE_COUNT,
                       stuck->len);
}

static void
report (const StkActivity *activity, Judgement judgement, const GPtrArray *processes,
        const GPtrArray *stuck, GPtrArray *findings)
{
  gboolean one_lock = wait_on_one_line (activity, stuck);
  StkFinding *finding = stk_finding_add (findings, one_lock ? &stk_rule_stuck : &stk_rule_deadlock,
                                         judgement == LOCKED ? STK_SEVERITY_PROBLEM
                                                             : STK_SEVERITY_INFO);
  g_autofree char *who = stk_name_activities (activity, processes, STK_NAME_OPENING);
  guint n = processes->len;

  finding->inconclusive = judgement != LOCKED;
  stk_finding_blame (finding, processes);
  if (judgement == LOCKED)
    stk_finding_say (
        finding,
        ngettext ("%s is stuck on locks that were not released during the whole recording.",
                  "%s are stuck on locks that were not released during the whole recording.", n),
        who);
  else
    {
      stk_finding_say (finding,
                       ngettext ("%s is idle or stuck: its threads were not seen to move.",
                                 "%s are idle or stuck: their threads were not seen to move.", n),
                       who);
      stk_finding_advise (
          finding,
          _ ("Look at those lines: without the probe, a lock, a sleep and an empty queue look the same."));
    }
  say_places (activity, finding, stuck);
  stk_finding_advise (
      finding,
      one_lock
          ? _ (
              "Find its holder. Look for a path that takes the lock or a connection and does not give it back, and for a lock file that an earlier run left behind.")
          : _ (
              "See which lock each thread already holds when it asks for the next. Take locks in one order everywhere, and use an RLock where a thread takes the same lock twice."));
}

void
stk_find_unseen_deadlocks (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (GPtrArray) open = stk_peers_list_open (peers);

  for (Judgement wanted = LOCKED; wanted > FREE; wanted--)
    {
      g_autoptr (GPtrArray) processes = g_ptr_array_new ();
      g_autoptr (GPtrArray) stuck = g_ptr_array_new ();

      for (guint i = 0; i < open->len; i++)
        {
          StkProcessActivity *process = g_ptr_array_index (open, i);
          g_autoptr (GPtrArray) threads = g_ptr_array_new ();

          if (!process->sees_waits || process->traced
              || judge_process (activity, process, threads) != wanted)
            continue;
          g_ptr_array_add (processes, process);
          g_ptr_array_extend (stuck, threads, NULL, NULL);
          process->explained = wanted == LOCKED
                               || (process->recorded->clocks->len > 0
                                   && !stk_activity_used_cpu (process));
        }
      if (processes->len > 0)
        report (activity, wanted, processes, stuck, findings);
    }
}

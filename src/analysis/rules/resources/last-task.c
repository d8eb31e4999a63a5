#include "config.h"

#include "analysis/rules/resources/last-task.h"

#include <glib/gi18n.h>

/* As opposed to a task that is only long. */
static gboolean
stands_still (const StkActivity *activity, const StkThreadActivity *worker)
{
  const StkStatus *status = stk_activity_status (activity, worker->stall.stack);

  return stk_stall_is_long_sleep (&worker->stall) && !(status->flags & STK_SAMPLE_TIMED)
         && status->wait.kind != STK_WAIT_SLEEP && !(status->wait.flags & STK_WAIT_PEER_RUNS);
}

static gboolean
is_lopsided (const StkPool *pool)
{
  gboolean mostly_in_own_code = 2 * pool->frames->total >= pool->taken->len;

  return pool->taken->len > 0 && pool->taken->len <= pool->free->len
         && pool->taken->len + pool->free->len == pool->size && mostly_in_own_code;
}

static void
report_lone (const StkActivity *activity, const StkPool *pool, GPtrArray *findings)
{
  const StkThreadActivity *worker = pool->taken->pdata[0];
  gboolean stands = stands_still (activity, worker);
  StkFinding *finding = stk_pool_add_finding (
      activity, pool, stands ? &stk_rule_stuck : &stk_rule_saturated, findings);
  g_autofree char *who = stk_name_thread (activity, worker, STK_NAME_WITHIN);
  g_autofree char *where = stk_name_frame_id (activity,
                                              stk_top_function (activity, pool->frames).key);

  /* Translators: two numbers, a thread or process, and a function with its file and line. */
  stk_finding_say (
      finding,
      ngettext ("Only %u of %u workers has work, and the job waits for it: %s is in %s.",
                "Only %u of %u workers have work, and the job waits for them: %s is in %s.",
                pool->taken->len),
      pool->taken->len, pool->size, who, where);
  stk_finding_say (finding,
                   ngettext ("The other %u is idle.", "The other %u are idle.", pool->free->len),
                   pool->free->len);
  if (stands)
    stk_finding_say (finding, _ ("That worker has been in one wait without a timeout for %.0f s."),
                     worker->stall.seconds);
  stk_finding_advise (
      finding,
      stands
          ? _ ("Find out why that wait does not end, and give it a timeout.")
          : _ (
              "Split that task, so that the other workers can share it. If it is one of many, start the biggest first, or use a smaller chunk size."));
}

void
stk_judge_last_task (const StkActivity *activity, const StkPool *pool, GPtrArray *findings)
{
  if (is_lopsided (pool))
    report_lone (activity, pool, findings);
}

/* A worker whose main thread only does housekeeping runs its tasks in a pool's thread. */
static StkThreadActivity *
find_task_thread (const StkActivity *activity, const StkProcessActivity *worker)
{
  for (guint i = 0;
       activity->classes[worker->lead->usual].in_background && i < worker->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (worker->threads, i);

      if (activity->classes[thread->usual].in_pool
          && !activity->classes[thread->usual].in_background)
        return thread;
    }
  return worker->lead;
}

/* The function that the user gave it to run; STK_NONE if it is in none. */
static guint32
find_target (const StkActivity *activity, const StkThreadActivity *thread)
{
  guint32 function = STK_NONE;

  for (guint32 node = activity->classes[thread->usual].own_frame; node != STK_NONE;
       node = stk_activity_own_caller (activity, node))
    function = stk_activity_function (activity, node);
  return function;
}

/* A manager, or a child with a job of its own, could take none of the work. */
static gboolean
could_share (const StkActivity *activity, const StkPool *pool, const StkThreadActivity *thread,
             const StkThreadActivity *busiest)
{
  if (pool->of_library)
    return activity->classes[thread->usual].in_pool
           || activity->classes[thread->usual].wait != STK_MEANING_IDLE;
  return find_target (activity, thread) == find_target (activity, busiest);
}

static void
judge_batch (const StkActivity *activity, const StkProcessActivity *parent, GPtrArray *findings)
{
  g_autoptr (GPtrArray) workers = g_ptr_array_new ();
  g_autoptr (StkPool) pool = stk_pool_new ();
  const StkThreadActivity *busiest = NULL;

  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      const StkProcessActivity *child = &activity->processes[i];
      StkThreadActivity *thread;

      if (child->recorded->info->role != STK_ROLE_WORKER || !stk_activity_is_child (child, parent)
          || !stk_activity_has_trace (activity, child) || child->lead == NULL)
        continue;
      if (child->explained)
        return;
      thread = find_task_thread (activity, child);
      if (!child->usable || activity->classes[thread->usual].in_task)
        continue;
      g_ptr_array_add (workers, thread);
      if (busiest == NULL || thread->resting < busiest->resting)
        busiest = thread;
      pool->of_library |= activity->classes[thread->usual].in_pool;
    }
  for (guint i = 0; i < workers->len; i++)
    if (could_share (activity, pool, workers->pdata[i], busiest))
      stk_pool_add_worker (activity, pool, workers->pdata[i]);
  stk_judge_last_task (activity, pool, findings);
}

void
stk_find_last_tasks (StkActivity *activity, GPtrArray *findings)
{
  for (guint32 i = 0; i < activity->n_processes; i++)
    if (stk_any_thread (activity, &activity->processes[i], stk_awaits_results))
      judge_batch (activity, &activity->processes[i], findings);
}

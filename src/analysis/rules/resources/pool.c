#include "config.h"

#include "analysis/rules/resources/pool.h"

#include <glib/gi18n.h>

/* A worker is free if it waits for work for more than this of the time. */
#define FREE_IDLE_SHARE 0.5
/* The last tasks of an even batch end within moments of each other. */
#define LEAST_LONE_SECONDS 3

void
stk_pool_free (StkPool *self)
{
  g_ptr_array_unref (self->taken);
  g_ptr_array_unref (self->free);
  stk_tally_free (self->frames);
  g_free (self);
}

StkPool *
stk_pool_new (void)
{
  StkPool pool = { g_ptr_array_new (), g_ptr_array_new (), 0, stk_tally_new () };

  return g_memdup2 (&pool, sizeof pool);
}

/* A pool that is the user's own takes its work from a queue in the user's code. */
static gboolean
is_idle (const StkPool *pool, const StkThreadActivity *thread, StkStackClass stack_class)
{
  return stack_class.wait == STK_MEANING_IDLE
         || (stack_class.own_frame == STK_NONE && stack_class.wait != STK_MEANING_NONE)
         || (stack_class.wait == STK_MEANING_QUEUE && !stk_stack_class_meets_peers (stack_class)
             && thread->backlog == 0 && !pool->of_library);
}

static double
weigh_idle (const StkActivity *activity, const StkPool *pool, const StkThreadActivity *thread)
{
  double idle = 0;

  for (guint i = 0; i < thread->stacks->len; i++)
    if (is_idle (pool, thread,
                 stk_activity_classify (activity, thread, stk_activity_stack (thread, i))))
      idle += stk_activity_stack (thread, i).weight;
  return idle;
}

void
stk_pool_add_worker (const StkActivity *activity, StkPool *pool, StkThreadActivity *thread)
{
  double idle = weigh_idle (activity, pool, thread);
  gboolean is_young = 2 * thread->total < thread->process->ticks;

  if (thread->ended)
    return;
  pool->size++;
  if (idle >= FREE_IDLE_SHARE * thread->total && thread->stall.seconds >= LEAST_LONE_SECONDS
      && is_idle (pool, thread, stk_activity_classify (activity, thread, thread->stall.stack)))
    g_ptr_array_add (pool->free, thread);
  if (idle > STK_TAKEN_IDLE_SHARE * thread->total || is_young)
    return;
  g_ptr_array_add (pool->taken, thread);
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (thread, i);
      StkStackClass stack_class = stk_activity_classify (activity, thread, stack);

      if (stack_class.own_frame == STK_NONE)
        continue;
      stk_tally_add (pool->frames, stk_activity_own_place (activity, stack.node),
                     stack.weight / thread->total);
      if (stack_class.wait == STK_MEANING_NONE)
        continue;
      pool->blocked += stack.weight / thread->total;
      if (stack.weight > pool->heaviest_wait.weight)
        pool->heaviest_wait = stack;
    }
}

gboolean
stk_any_thread (const StkActivity *activity, const StkProcessActivity *process,
                gboolean (*test) (const StkActivity *, const StkThreadActivity *))
{
  for (guint i = 0; i < process->threads->len; i++)
    if (test (activity, process->threads->pdata[i]))
      return TRUE;
  return FALSE;
}

/* As opposed to shutting a pool down, which joins its threads. */
static gboolean
joins_plain_thread (const StkActivity *activity, const StkThreadActivity *thread)
{
  for (guint32 node = thread->usual; !activity->classes[node].own && node != STK_ROOT;
       node = stk_profile_parent (activity->profile, node))
    if (!g_str_has_suffix (
            stk_profile_function (activity->profile, stk_activity_function (activity, node))->file,
            "threading.py"))
      return FALSE;
  return !activity->classes[thread->usual].own;
}

gboolean
stk_awaits_results (const StkActivity *activity, const StkThreadActivity *thread)
{
  StkStackClass usual = stk_activity_classify_usual (activity, thread);

  return (usual.wait == STK_MEANING_RESULT
          || (usual.wait == STK_MEANING_JOIN && usual.own_frame != STK_NONE
              && !joins_plain_thread (activity, thread)))
         && thread->cores < STK_QUIET_CORES;
}

StkFinding *
stk_pool_add_finding (const StkActivity *activity, const StkPool *pool, const StkRule *rule,
                      GPtrArray *findings)
{
  StkFinding *finding = stk_finding_add (findings, rule, STK_SEVERITY_PROBLEM);

  stk_finding_blame_threads (finding, activity, pool->taken);
  stk_finding_locate (finding, activity, stk_top_function (activity, pool->frames).key);
  stk_finding_measure (finding, "workers", _ ("Workers"), STK_FIGURE_COUNT, pool->size);
  stk_finding_measure (finding, "busy_workers", _ ("Workers that are taken"), STK_FIGURE_COUNT,
                       pool->taken->len);
  for (guint i = 0; i < pool->taken->len; i++)
    ((StkThreadActivity *) pool->taken->pdata[i])->process->explained = TRUE;
  return finding;
}

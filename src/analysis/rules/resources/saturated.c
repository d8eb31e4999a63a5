/* Pools and event loops that are all taken while more work waits. */
#include "config.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/activity/tasks.h"
#include "analysis/rules/resources/last-task.h"

#include <glib/gi18n.h>
#include <string.h>

/* A full pool is too small only if its workers mostly wait. Otherwise the work is too heavy. */
#define LEAST_BLOCKED_SHARE 0.6
/* A few tasks become ready together in any loop. */
#define FEWEST_READY_TASKS 4

/* A pool's threads begin in the same function of a library, and an executor names them "name_0",
 * "name_1" and so on. NULL for other threads. */
static char *
dup_pool_key (const StkActivity *activity, const StkThreadActivity *thread)
{
  const char *name = stk_profile_thread (activity->profile, thread->id)->name;
  const char *number = name != NULL ? strrchr (name, '_') : NULL;
  guint32 entry = thread->usual;

  for (guint32 node = entry; node != STK_ROOT && activity->classes[node].leaf != STK_MEANING_THREAD;
       node = stk_profile_parent (activity->profile, node))
    entry = node;
  if (thread->main || activity->classes[entry].own)
    return NULL;
  if (number == NULL || !g_ascii_isdigit (number[1]))
    return g_strdup_printf ("%u", stk_activity_function (activity, entry));
  return g_strdup_printf ("%u %.*s", stk_activity_function (activity, entry), (int) (number - name),
                          name);
}

static gboolean
listens (const StkActivity *activity, const StkThreadActivity *thread)
{
  return activity->status_classes[thread->usual_status].listens;
}

static gboolean
runs_batch (const StkActivity *activity, const StkThreadActivity *thread)
{
  return thread->main && activity->classes[thread->usual].own_frame != STK_NONE
         && stk_awaits_results (activity, thread);
}

/* A batch job may listen too, for whoever collects its metrics. */
static gboolean
takes_requests (const StkActivity *activity, const StkProcessActivity *process)
{
  return stk_any_thread (activity, process, listens)
         && !stk_any_thread (activity, process, runs_batch);
}

/* A pool may start threads on demand, so only work that waits shows that it is full. A batch job
 * queues all its work at once and then takes it off, which is no problem. */
static guint
count_queued (const StkActivity *activity, const StkPool *pool)
{
  const StkThreadActivity *worker = pool->taken->pdata[0];
  g_autoptr (GArray) places = stk_task_places_find (worker->process);
  gboolean serves = takes_requests (activity, worker->process);
  guint count = 0;

  if (stk_queue_drains (worker->backlog_before, worker->backlog))
    return 0;
  if (worker->backlog > 0
      && (worker->backlog_before > 0 || worker->process->recorded->start_dump == NULL)
      && (serves || !stk_any_thread (activity, worker->process, stk_awaits_results)))
    return serves || worker->backlog > worker->backlog_before ? worker->backlog : 0;
  for (guint i = 0; serves && i < places->len; i++)
    count += g_array_index (places, StkTaskPlace, i).acquires
                 ? g_array_index (places, StkTaskPlace, i).count
                 : 0;
  return count;
}

static void
report_full (const StkActivity *activity, const StkPool *pool, guint n_queued, GPtrArray *findings)
{
  StkFinding *finding = stk_pool_add_finding (activity, pool, &stk_rule_saturated, findings);
  StkTallyItem top = stk_top_function (activity, pool->frames);
  g_autofree char *who = stk_name_processes (activity->capture, finding->processes,
                                             STK_NAME_WITHIN);
  g_autofree char *where = stk_name_frame_id (activity, top.key);
  g_autofree char *what = stk_wait_describe (
      &stk_activity_status (activity, pool->heaviest_wait)->wait);

  /* Translators: a number, processes as in "process 12", a percentage, and a function with its file
   * and line. */
  stk_finding_say (
      finding,
      _ ("All %u workers of %s are taken all the time, so a new request has to wait. They spend %.0f%% of it in %s."),
      pool->size, who, 100 * top.weight / pool->taken->len, where);
  if (what != NULL)
    /* Translators: an address, a path or a process. */
    stk_finding_say (finding, _ ("They mostly wait on %s."), what);
  if (n_queued > 0)
    stk_finding_say (
        finding,
        ngettext ("%u task waits for a free one.", "%u tasks wait for a free one.", n_queued),
        n_queued);
  stk_finding_advise (
      finding,
      activity->classes[pool->heaviest_wait.node].in_result
          ? _ (
              "Never wait in a task for another task of the same pool. Give the inner tasks a pool of their own, or run them directly.")
          : _ (
              "Give that call a timeout, make it asynchronous, or give it a pool of its own, so that it cannot take every worker. More workers help too, since these only wait."));
}

static gboolean
is_full (const StkPool *pool)
{
  return pool->size > 0 && pool->taken->len == pool->size
         && pool->blocked >= LEAST_BLOCKED_SHARE * pool->size;
}

static void
judge_threads (const StkActivity *activity, StkProcessActivity *process, GPtrArray *findings)
{
  g_autoptr (GHashTable) pools = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                                        (GDestroyNotify) stk_pool_free);
  GHashTableIter iter;
  StkPool *pool;

  for (guint i = 0; i < process->threads->len; i++)
    {
      g_autofree char *key = dup_pool_key (activity, process->threads->pdata[i]);

      if (key == NULL)
        continue;
      if (!g_hash_table_contains (pools, key))
        g_hash_table_insert (pools, g_strdup (key), stk_pool_new ());
      stk_pool_add_worker (activity, g_hash_table_lookup (pools, key), process->threads->pdata[i]);
    }
  for (g_hash_table_iter_init (&iter, pools);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &pool);)
    {
      guint n_queued = is_full (pool) ? count_queued (activity, pool) : 0;

      if (n_queued > 0)
        report_full (activity, pool, n_queued, findings);
      else if (stk_any_thread (activity, process, stk_awaits_results)
               && !takes_requests (activity, process))
        stk_judge_last_task (activity, pool, findings);
    }
}

static gboolean
is_server (const StkCapture *capture)
{
  static const char *const kinds[] = { "gunicorn", "uwsgi", "celery", NULL };

  return capture->recording->job_kind != NULL
         && g_strv_contains (kinds, capture->recording->job_kind);
}

static void
judge_server (const StkActivity *activity, const GPtrArray *workers, GPtrArray *findings)
{
  g_autoptr (StkPool) pool = stk_pool_new ();

  for (guint i = 0; i < workers->len; i++)
    {
      StkProcessActivity *worker = g_ptr_array_index (workers, i);

      if (stk_activity_has_trace (activity, worker) && worker->lead->main
          && !activity->classes[worker->lead->usual].in_task)
        stk_pool_add_worker (activity, pool, worker->lead);
    }
  if (is_full (pool))
    report_full (activity, pool, 0, findings);
}

static guint
count_ready_tasks (const StkDump *dump)
{
  guint count = 0;

  for (guint i = 0; dump != NULL && i < dump->tasks->len; i++)
    count += g_array_index (dump->tasks, StkDumpTasks, i).ready
                 ? g_array_index (dump->tasks, StkDumpTasks, i).count
                 : 0;
  return count;
}

/* It leaves the process unexplained, since one long call may be what fills the loop. */
static void
judge_loop (const StkActivity *activity, const StkProcessActivity *process, GPtrArray *findings)
{
  StkThreadActivity *loop = stk_find_loop_thread (activity, process);
  guint n_ready = MIN (count_ready_tasks (process->recorded->start_dump),
                       count_ready_tasks (process->recorded->dump));
  g_autofree char *who = NULL;
  g_autofree char *where = NULL;
  StkFinding *finding;
  g_autoptr (StkPool) pool = NULL;

  if (loop == NULL || n_ready < FEWEST_READY_TASKS
      || loop->cores + loop->queued < 1 - STK_TAKEN_IDLE_SHARE || loop->cores < loop->queued)
    return;
  pool = stk_pool_new ();
  stk_pool_add_worker (activity, pool, loop);
  if (pool->frames->total > 0)
    {
      finding = stk_finding_add (findings, &stk_rule_saturated, STK_SEVERITY_PROBLEM);
      finding->importance = stk_rule_blocking.importance;
      who = stk_name_activity (activity, process, STK_NAME_WITHIN);
      where = stk_name_frame_id (activity, stk_top_function (activity, pool->frames).key);
      stk_finding_blame_threads (finding, activity, pool->taken);
      stk_finding_locate (finding, activity, stk_top_function (activity, pool->frames).key);
      /* Translators: a process, a number, a percentage, and a function with its file and line. */
      stk_finding_say (
          finding,
          _ ("The event loop of %s is never free, and at least %u tasks wait for their turn. It spends %.0f%% of its time in %s."),
          who, n_ready, 100 * stk_top_function (activity, pool->frames).weight, where);
      stk_finding_advise (
          finding,
          _ ("One loop uses one core. Make that function cheaper, or run several processes."));
    }
}

static void
run (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (GPtrArray) open = stk_peers_list_open (peers);

  if (peers->role == STK_ROLE_WORKER && open->len > 1 && open->len == peers->members->len
      && is_server (activity->capture))
    judge_server (activity, open, findings);
  for (guint i = 0; i < open->len; i++)
    if (stk_activity_has_trace (activity, open->pdata[i])
        && !((StkProcessActivity *) open->pdata[i])->explained)
      {
        judge_threads (activity, open->pdata[i], findings);
        judge_loop (activity, open->pdata[i], findings);
      }
}

const StkRule stk_rule_saturated = {
  .name = "saturated",
  .label = N_ ("Work Is Queuing"),
  .needs = STK_EVIDENCE_SAMPLES | STK_EVIDENCE_TRACE,
  .importance = 58,
  .run = run,
  .run_on_job = stk_find_last_tasks,
};

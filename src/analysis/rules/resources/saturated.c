/* Pools whose size is wrong for their work: every worker is taken while more work waits, or one has
 * all that is left. */
#include "config.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/activity/tasks.h"
#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>
#include <string.h>

/* A worker is taken if it waits for work less than this of the time, and free if more than that. */
#define TAKEN_IDLE_SHARE 0.05
#define FREE_IDLE_SHARE 0.5
/* A full pool is too small only if its workers mostly wait. Otherwise the work is too heavy. */
#define LEAST_BLOCKED_SHARE 0.6
/* The last tasks of an even batch end within moments of each other. */
#define LEAST_LONE_SECONDS 3
/* A few tasks become ready together in any loop. */
#define FEWEST_READY_TASKS 4

/* The threads, of one process or several, that run the same loop of a library. */
typedef struct
{
  GPtrArray *taken;
  GPtrArray *free;
  guint size;
  StkTally *frames; /* where those that are taken spend their time */
  double blocked;
  StkStack heaviest_wait;
  gboolean is_a_librarys; /* known from a worker that waits for work in a library's loop */
} Pool;

static void
pool_free (gpointer data)
{
  Pool *self = data;

  g_ptr_array_unref (self->taken);
  g_ptr_array_unref (self->free);
  stk_tally_free (self->frames);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pool, pool_free)

static Pool *
pool_new (void)
{
  Pool pool = { g_ptr_array_new (), g_ptr_array_new (), 0, stk_tally_new () };

  return g_memdup2 (&pool, sizeof pool);
}

/* A pool that is the user's own takes its work from a queue in the user's code. */
static gboolean
is_idle (const Pool *pool, const StkThreadActivity *thread, StkStackClass stack_class)
{
  return stack_class.wait == STK_MEANING_IDLE
         || (stack_class.own_frame == STK_NONE && stack_class.wait != STK_MEANING_NONE)
         || (stack_class.wait == STK_MEANING_QUEUE && !stk_stack_class_meets_peers (stack_class)
             && thread->backlog == 0 && !pool->is_a_librarys);
}

static double
weigh_idle (const StkActivity *activity, const Pool *pool, const StkThreadActivity *thread)
{
  double idle = 0;

  for (guint i = 0; i < thread->stacks->len; i++)
    if (is_idle (pool, thread,
                 stk_activity_classify (activity, thread, stk_activity_stack (thread, i))))
      idle += stk_activity_stack (thread, i).weight;
  return idle;
}

static void
add_worker (const StkActivity *activity, Pool *pool, StkThreadActivity *thread)
{
  double idle = weigh_idle (activity, pool, thread);
  gboolean is_young = 2 * thread->total < thread->process->ticks;

  if (thread->ended)
    return;
  pool->size++;
  if (idle >= FREE_IDLE_SHARE * thread->total && thread->stall.seconds >= LEAST_LONE_SECONDS
      && is_idle (pool, thread, stk_activity_classify (activity, thread, thread->stall.stack)))
    g_ptr_array_add (pool->free, thread);
  if (idle > TAKEN_IDLE_SHARE * thread->total || is_young)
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
any_thread (const StkActivity *activity, const StkProcessActivity *process,
            gboolean (*test) (const StkActivity *, const StkThreadActivity *))
{
  for (guint i = 0; i < process->threads->len; i++)
    if (test (activity, process->threads->pdata[i]))
      return TRUE;
  return FALSE;
}

static gboolean
listens (const StkActivity *activity, const StkThreadActivity *thread)
{
  return activity->status_classes[thread->usual_status].listens;
}

static gboolean
awaits_results (const StkActivity *activity, const StkThreadActivity *thread)
{
  StkStackClass usual = stk_activity_classify_usual (activity, thread);

  return (usual.wait == STK_MEANING_RESULT
          || (usual.wait == STK_MEANING_JOIN && usual.own_frame != STK_NONE))
         && thread->cores < STK_QUIET_CORES;
}

/* A pool may start threads on demand, so only work that waits shows that it is full. A batch job
 * queues all its work at once and then takes it off, which is no problem. */
static guint
count_queued (const StkActivity *activity, const Pool *pool)
{
  const StkThreadActivity *worker = pool->taken->pdata[0];
  g_autoptr (GArray) places = stk_task_places_find (worker->process);
  gboolean serves = any_thread (activity, worker->process, listens);
  guint count = 0;

  if (worker->backlog > 0
      && (worker->backlog_before > 0 || worker->process->recorded->start_dump == NULL)
      && (serves || !any_thread (activity, worker->process, awaits_results)))
    return serves || worker->backlog > worker->backlog_before ? worker->backlog : 0;
  for (guint i = 0; serves && i < places->len; i++)
    count += g_array_index (places, StkTaskPlace, i).acquires
                 ? g_array_index (places, StkTaskPlace, i).count
                 : 0;
  return count;
}

static StkFinding *
begin_finding (const StkActivity *activity, const Pool *pool, const StkRule *rule,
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

static void
report_full (const StkActivity *activity, const Pool *pool, guint n_queued, GPtrArray *findings)
{
  StkFinding *finding = begin_finding (activity, pool, &stk_rule_saturated, findings);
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

/* As opposed to a task that is only long. */
static gboolean
stands_still (const StkActivity *activity, const StkThreadActivity *worker)
{
  const StkStatus *status = stk_activity_status (activity, worker->stall.stack);

  return stk_stall_is_long (&worker->stall) && worker->stall.asleep
         && !(status->flags & STK_SAMPLE_TIMED) && status->wait.kind != STK_WAIT_SLEEP
         && !(status->wait.flags & STK_WAIT_PEER_RUNS);
}

static void
report_lone (const StkActivity *activity, const Pool *pool, GPtrArray *findings)
{
  const StkThreadActivity *worker = pool->taken->pdata[0];
  gboolean stands = stands_still (activity, worker);
  StkFinding *finding = begin_finding (activity, pool,
                                       stands ? &stk_rule_stuck : &stk_rule_saturated, findings);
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

static gboolean
is_full (const Pool *pool)
{
  return pool->size > 0 && pool->taken->len == pool->size
         && pool->blocked >= LEAST_BLOCKED_SHARE * pool->size;
}

static gboolean
is_lopsided (const Pool *pool)
{
  gboolean mostly_in_own_code = 2 * pool->frames->total >= pool->taken->len;

  return pool->taken->len > 0 && pool->taken->len <= pool->free->len
         && pool->taken->len + pool->free->len == pool->size && mostly_in_own_code;
}

static void
judge_threads (const StkActivity *activity, StkProcessActivity *process, GPtrArray *findings)
{
  g_autoptr (GHashTable) pools = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, pool_free);
  GHashTableIter iter;
  Pool *pool;

  for (guint i = 0; i < process->threads->len; i++)
    {
      g_autofree char *key = dup_pool_key (activity, process->threads->pdata[i]);

      if (key == NULL)
        continue;
      if (!g_hash_table_contains (pools, key))
        g_hash_table_insert (pools, g_strdup (key), pool_new ());
      add_worker (activity, g_hash_table_lookup (pools, key), process->threads->pdata[i]);
    }
  for (g_hash_table_iter_init (&iter, pools);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &pool);)
    {
      guint n_queued = is_full (pool) ? count_queued (activity, pool) : 0;

      if (n_queued > 0)
        report_full (activity, pool, n_queued, findings);
      else if (is_lopsided (pool) && any_thread (activity, process, awaits_results)
               && !any_thread (activity, process, listens))
        report_lone (activity, pool, findings);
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
  g_autoptr (Pool) pool = pool_new ();

  for (guint i = 0; i < workers->len; i++)
    {
      StkProcessActivity *worker = g_ptr_array_index (workers, i);

      if (stk_activity_has_trace (activity, worker) && worker->lead->main
          && !activity->classes[worker->lead->usual].in_task)
        add_worker (activity, pool, worker->lead);
    }
  if (is_full (pool))
    report_full (activity, pool, 0, findings);
}

/* A worker whose main thread only does housekeeping runs its tasks in a pool's thread. */
static StkThreadActivity *
find_task_thread (const StkActivity *activity, const StkProcessActivity *worker)
{
  for (guint i = 0;
       activity->classes[worker->lead->usual].in_background && i < worker->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (worker->threads, i);

      if (thread->usual != STK_NONE && activity->classes[thread->usual].in_pool
          && !activity->classes[thread->usual].in_background)
        return thread;
    }
  return worker->lead;
}

static gboolean
has_recorded_parent (const StkActivity *activity, const StkProcessActivity *child)
{
  for (guint32 i = 0; i < activity->n_processes; i++)
    if (stk_activity_is_child (child, &activity->processes[i]))
      return activity->processes[i].recorded->info->role != STK_ROLE_HELPER;
  return FALSE;
}

/* A fork server may stand between them. */
static gboolean
works_for (const StkActivity *activity, const StkProcessActivity *worker,
           const StkProcessActivity *parent)
{
  return worker->recorded->info->role == STK_ROLE_WORKER
         && (stk_activity_is_child (worker, parent)
             || (parent->recorded->info->role == STK_ROLE_MAIN
                 && !has_recorded_parent (activity, worker)));
}

static gboolean
is_manager (const StkActivity *activity, const StkThreadActivity *thread)
{
  return activity->classes[thread->usual].wait == STK_MEANING_IDLE
         && !activity->classes[thread->usual].in_pool;
}

static void
judge_batch (const StkActivity *activity, const StkProcessActivity *parent, GPtrArray *findings)
{
  g_autoptr (GPtrArray) workers = g_ptr_array_new ();
  g_autoptr (Pool) pool = pool_new ();

  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      const StkProcessActivity *child = &activity->processes[i];
      StkThreadActivity *thread;

      if (!works_for (activity, child, parent) || !stk_activity_has_trace (activity, child)
          || child->lead == NULL)
        continue;
      if (child->explained)
        return;
      thread = find_task_thread (activity, child);
      if (!child->usable || activity->classes[thread->usual].in_task)
        continue;
      g_ptr_array_add (workers, thread);
      pool->is_a_librarys |= activity->classes[thread->usual].in_pool;
    }
  for (guint i = 0; i < workers->len; i++)
    if (!pool->is_a_librarys || !is_manager (activity, workers->pdata[i]))
      add_worker (activity, pool, workers->pdata[i]);
  if (is_lopsided (pool))
    report_lone (activity, pool, findings);
}

static void
run_on_job (StkActivity *activity, GPtrArray *findings)
{
  for (guint32 i = 0; i < activity->n_processes; i++)
    if (any_thread (activity, &activity->processes[i], awaits_results))
      judge_batch (activity, &activity->processes[i], findings);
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
  g_autoptr (Pool) pool = NULL;

  if (loop == NULL || n_ready < FEWEST_READY_TASKS
      || loop->cores + loop->queued < 1 - TAKEN_IDLE_SHARE || loop->cores < loop->queued)
    return;
  pool = pool_new ();
  add_worker (activity, pool, loop);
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
  .run_on_job = run_on_job,
};

#include "analysis/rules/standstill/impasse-finder.h"

#include "analysis/activity/tasks.h"
#include "analysis/rules/standstill/gates.h"
#include "analysis/rules/waits.h"

/* A call is out of the ordinary after this many others at its line, if it has lasted this many
 * times longer than any of them. */
#define FEWEST_OTHER_CALLS 5
#define TIMES_LONGER 5

/* A loop that retries or polls uses less of a core than this. */
#define COMPUTING_CORES 0.25

static void
clear_impasse (gpointer data)
{
  StkImpasse *impasse = data;

  g_ptr_array_unref (impasse->roots);
  g_ptr_array_unref (impasse->victims);
}

static gboolean
has_idle_workers (const StkSearch *self)
{
  for (guint32 i = 0; i < self->graph->n_waiters; i++)
    if (self->graph->waiters[i].stack_class.in_pool && self->graph->waiters[i].thread->main)
      return TRUE;
  return FALSE;
}

/* As opposed to a queue or a semaphore. */
static gboolean
awaits_event (const StkActivity *activity, const StkWaiter *waiter)
{
  guint32 node = waiter->thread->stall.stack.node;

  return g_strcmp0 (waiter->status->call, "get") != 0
         && !stk_activity_is_in_call (activity, node, "get")
         && !stk_activity_is_in_call (activity, node, "acquire");
}

static gboolean
judge_hopeless (StkSearch *self, StkWaiter *root, const GPtrArray *victims)
{
  const StkProcessActivity *process = root->thread->process;
  const StkCounters *counters = process->recorded->counters;
  StkMeaning wait = root->stack_class.wait;
  gboolean lasting = !self->activity->of_dumps;

  if (wait == STK_MEANING_LOCK && root->awaits == STK_AWAITS_SIBLING && counters != NULL
      && counters->forked && root->thread->main)
    stk_search_add (self, STK_IMPASSE_FORKED_LOCK, TRUE, root, victims);
  else if (root->stack_class.context == STK_MEANING_IMPORT && !root->stack_class.own
           && wait == STK_MEANING_LOCK && stk_any_awaits (victims, STK_AWAITS_THREAD))
    stk_search_add (self, STK_IMPASSE_IMPORT_LOCK, TRUE, root, victims);
  else if (stk_any_awaits (victims, STK_AWAITS_EXIT))
    stk_search_add (self, STK_IMPASSE_EXIT, lasting, root, victims);
  else if (root->stack_class.own_frame == STK_NONE || wait == STK_MEANING_IDLE
           || (wait == STK_MEANING_QUEUE && !root->thread->main && victims == NULL))
    return FALSE;
  else if (wait == STK_MEANING_RESULT && root->thread->backlog > 0)
    stk_search_add (self, STK_IMPASSE_NESTED_TASK, TRUE, root, victims);
  else if (wait == STK_MEANING_RESULT && has_idle_workers (self))
    stk_search_add (self, STK_IMPASSE_LOST_TASK, lasting, root, victims);
  /* A callback from native code may give a result or fill a queue, and a signal handler may set an
   * event. */
  else if (wait != STK_MEANING_QUEUE)
    stk_search_add (
        self, STK_IMPASSE_NOBODY_LEFT,
        lasting && (wait != STK_MEANING_RESULT || !stk_activity_has_native_threads (process)), root,
        victims);
  else
    stk_search_add (self, STK_IMPASSE_NOBODY_LEFT,
                    lasting && !stk_activity_has_native_threads (process)
                        && !awaits_event (self->activity, root),
                    root, victims);
  return TRUE;
}

/* A subscription is silent when there is no news, but a request is owed an answer. */
static void
judge_service_wait (StkSearch *self, StkWaiter *root, const GPtrArray *victims)
{
  const StkStall *stall = &root->thread->stall;
  StkMeaning wait = root->stack_class.wait;
  StkWaitFlags flags = root->status->wait.flags;
  gboolean is_request = root->stack_class.in_request || wait == STK_MEANING_DATABASE
                        || wait == STK_MEANING_DISK
                        || (wait == STK_MEANING_NETWORK && (flags & STK_WAIT_WRITING));
  gboolean others_return;
  const StkCalls *calls;

  /* A database on this machine shows whether it works: see gates.c. */
  if (wait == STK_MEANING_DATABASE && root->status->wait.pids[0] != 0)
    return;
  /* A child that runs is slow, not stuck. A server runs for other clients too. */
  if (!stall->asleep || ((flags & STK_WAIT_PEER_RUNS) && wait != STK_MEANING_NETWORK))
    return;
  calls = stk_search_get_calls (self, stk_search_get_place (self, root));
  others_return = calls->count >= FEWEST_OTHER_CALLS
                  && stall->seconds >= MAX (TIMES_LONGER * calls->longest, STK_LONG_HOLD_SECONDS);

  /* A timeout says that the wait is planned, as in a long poll. A query may rightly take minutes.
   */
  if (others_return && (is_request || stall->whole))
    stk_search_add (self, STK_IMPASSE_NO_ANSWER, TRUE, root, victims)->usual_seconds =
        calls->longest;
  else if (is_request && stall->seconds >= STK_LONG_REQUEST_SECONDS && calls->count == 0)
    stk_search_add (self, STK_IMPASSE_NO_ANSWER,
                    !(root->status->flags & STK_SAMPLE_TIMED) && wait != STK_MEANING_DATABASE, root,
                    victims);
}

static gboolean
waits_for_service (const StkWaiter *waiter)
{
  StkMeaning wait = waiter->stack_class.wait;

  /* A server's connection is silent until its client has something to say. */
  if ((waiter->status->wait.flags & (STK_WAIT_ACCEPTED | STK_WAIT_WRITING)) == STK_WAIT_ACCEPTED)
    return FALSE;
  return wait == STK_MEANING_NETWORK || wait == STK_MEANING_DATABASE || wait == STK_MEANING_DISK
         || wait == STK_MEANING_SUBPROCESS;
}

/* A script with one coroutine may well wait for threads that work. */
static gboolean
blocks_its_loop (const StkActivity *activity, const StkWaiter *root)
{
  StkMeaning wait = root->stack_class.wait;

  return root->stack_class.in_task && root->thread->stall.asleep
         && root->stack_class.own_frame != STK_NONE
         && (wait == STK_MEANING_RESULT || wait == STK_MEANING_QUEUE || wait == STK_MEANING_JOIN
             || wait == STK_MEANING_PUT || wait == STK_MEANING_LOCK)
         && (root->hopeless || stk_loop_has_other_tasks (activity, root->thread));
}

static gboolean
others_only_sleep (const StkActivity *activity, const StkThreadActivity *thread)
{
  for (guint i = 0; i < thread->process->threads->len; i++)
    {
      const StkThreadActivity *other = g_ptr_array_index (thread->process->threads, i);
      StkStackClass usual = stk_activity_classify_usual (activity, other);

      if (!other->ended
          && (other->cores >= STK_QUIET_CORES
              || (usual.wait != STK_MEANING_SLEEP && !stk_stack_class_rests (usual))))
        return FALSE;
    }
  return TRUE;
}

/* The reader of a container's output is often a process that cannot be seen. */
static gboolean
writes_to_outsider (const StkWaiter *waiter)
{
  const StkWait *wait = &waiter->status->wait;

  return waiter->stack_class.wait == STK_MEANING_PUT
         && (waiter->stack_class.foreign || (wait->kind == STK_WAIT_PIPE && wait->pids[0] == 0));
}

static gboolean
judge_full_queue (StkSearch *self, StkWaiter *root, const GPtrArray *victims)
{
  const StkStall *stall = &root->thread->stall;

  if (root->stack_class.wait != STK_MEANING_PUT || !stall->asleep
      || stall->seconds < STK_LONG_HOLD_SECONDS)
    return FALSE;
  if (writes_to_outsider (root))
    stk_search_add (self, STK_IMPASSE_FULL_PIPE, stall->seconds >= STK_LONG_REQUEST_SECONDS, root,
                    victims);
  else if (root->awaits == STK_AWAITS_SIBLING && root->stack_class.own_frame != STK_NONE
           && others_only_sleep (self->activity, root->thread))
    stk_search_add (self, STK_IMPASSE_FULL_QUEUE, FALSE, root, victims);
  else
    return FALSE;
  return TRUE;
}

/* Processes often wait for a file lock on purpose, to take over when its holder ends. */
static gboolean
may_be_standbys (const GPtrArray *victims)
{
  for (guint i = 0; victims != NULL && i < victims->len; i++)
    if (((const StkWaiter *) victims->pdata[i])->status->wait.kind == STK_WAIT_FILE_LOCK)
      return TRUE;
  return FALSE;
}

/* A release wakes those that wait, so their sleep shows that the lock was held all the time. A
 * holder that computes may just have a long task. */
static void
judge_moving_holder (StkSearch *self, StkWaiter *root)
{
  const GPtrArray *victims = g_hash_table_lookup (self->victims, root);
  gboolean certain = root->thread->cores + root->thread->queued < COMPUTING_CORES
                     && !may_be_standbys (victims);
  double seconds = 0;

  for (guint i = 0; victims != NULL && i < victims->len; i++)
    {
      const StkWaiter *victim = g_ptr_array_index (victims, i);

      if (victim->next == root && victim->awaits == STK_AWAITS_HOLDER
          && victim->thread->stall.asleep)
        seconds = MAX (seconds, victim->thread->stall.seconds);
    }
  if (seconds >= STK_LONG_HOLD_SECONDS)
    stk_search_add (self, STK_IMPASSE_HOLDS_LOCK, certain, root, victims)->seconds = seconds;
}

/* FALSE unless the program at the other end shows why the wait does not end. */
static gboolean
judge_peer (StkSearch *self, StkWaiter *root, const GPtrArray *victims)
{
  StkWaitFlags flags = root->status->wait.flags;

  if (flags & STK_WAIT_PEER_STOPPED)
    stk_search_add (self, STK_IMPASSE_STOPPED, TRUE, root, victims);
  /* Another thread may be reading that pipe, only slowly. */
  else if (flags & STK_WAIT_PEER_WRITES)
    stk_search_add (self, STK_IMPASSE_UNREAD_CHILD, !root->has_company, root, victims);
  else if ((flags & STK_WAIT_PEER_READS) && root->stack_class.wait == STK_MEANING_SUBPROCESS
           && root->thread->main && root->thread->stall.asleep && !root->has_company)
    stk_search_add (self, STK_IMPASSE_UNFED_CHILD, !self->activity->of_dumps, root, victims);
  else
    return FALSE;
  return TRUE;
}

/* Such a thread may be a client that delivers messages, or only one that exports metrics. */
static gboolean
depends_on_libraries (const StkActivity *activity, const StkWaiter *root, const GPtrArray *victims)
{
  return root->awaits == STK_AWAITS_SIBLING && root->stack_class.wait == STK_MEANING_QUEUE
         && root->stack_class.own_frame != STK_NONE && (root->thread->main || victims != NULL)
         && root->thread->stall.asleep && !(root->status->flags & STK_SAMPLE_TIMED)
         && !root->hopeless && !root->has_company && !awaits_event (activity, root)
         && stk_only_waited (activity, root->thread->process);
}

/* For a wait that something may yet end, only its length tells. */
static void
judge_length (StkSearch *self, StkWaiter *root, const GPtrArray *victims)
{
  gboolean leads_standbys = may_be_standbys (victims)
                            && (root->stack_class.wait == STK_MEANING_SLEEP
                                || !root->thread->stall.asleep);

  if (stk_any_awaits (victims, STK_AWAITS_HOLDER) && !writes_to_outsider (root))
    stk_search_add (self, STK_IMPASSE_HOLDS_LOCK,
                    root->thread->stall.seconds >= STK_LONG_HOLD_SECONDS && !leads_standbys, root,
                    victims);
  else if (depends_on_libraries (self->activity, root, victims))
    stk_search_add (self, STK_IMPASSE_LIBRARIES_LEFT, FALSE, root, victims);
  else if (!judge_full_queue (self, root, victims) && root->stack_class.own_frame != STK_NONE
           && !stk_judge_gate (self, root) && waits_for_service (root))
    judge_service_wait (self, root, victims);
}

static void
judge_root (StkSearch *self, StkWaiter *root)
{
  const GPtrArray *victims = g_hash_table_lookup (self->victims, root);

  if (root->status->state == STK_STATE_STOPPED)
    {
      if (root->thread == root->thread->process->lead)
        stk_search_add (self, STK_IMPASSE_STOPPED, TRUE, root, victims);
    }
  else if (root->stack_class.in_debugger)
    stk_search_add (self, STK_IMPASSE_PROMPT, TRUE, root, victims);
  else if ((root->stack_class.wait == STK_MEANING_IDLE && !root->hopeless)
           || judge_peer (self, root, victims))
    return;
  else if (blocks_its_loop (self->activity, root))
    stk_search_add (self, STK_IMPASSE_BLOCKED_LOOP, !self->activity->of_dumps, root, victims);
  else if (!(root->hopeless && judge_hopeless (self, root, victims)) && !self->activity->of_dumps)
    judge_length (self, root, victims);
}

static gboolean
is_unexplained (const StkWaiter *waiter)
{
  return waiter->thread != NULL && !waiter->thread->process->explained
         && waiter->thread->process->usable
         && waiter->thread->process->recorded->info->role != STK_ROLE_HELPER;
}

static void
sort_waiters (StkSearch *self)
{
  for (guint32 i = 0; i < self->graph->n_waiters; i++)
    {
      StkWaiter *waiter = &self->graph->waiters[i];
      StkWaiter *root = stk_waiter_find_root (waiter);

      if (is_unexplained (waiter) && stk_is_at_gate (waiter))
        g_ptr_array_add (self->at_gates, waiter);
      /* An idle worker waits for its parent too, but loses nothing by it. */
      if (root == waiter || waiter->stack_class.wait == STK_MEANING_IDLE)
        continue;
      if (!g_hash_table_contains (self->victims, root))
        g_hash_table_insert (self->victims, root, g_ptr_array_new ());
      g_ptr_array_add (g_hash_table_lookup (self->victims, root), waiter);
    }
}

static gboolean
has_other_cause (const GArray *impasses, const StkImpasse *impasse)
{
  const StkWaiter *root = impasse->roots->pdata[0];

  for (guint i = 0; impasse->roots->len == 1 && i < impasses->len; i++)
    {
      const StkImpasse *other = &g_array_index (impasses, StkImpasse, i);
      const StkProcessActivity *process = ((StkWaiter *) other->roots->pdata[0])->thread->process;

      if (other->certain && other->kind != STK_IMPASSE_NOBODY_LEFT
          && (process == root->thread->process
              || stk_activity_is_child (process, root->thread->process)))
        return TRUE;
    }
  return FALSE;
}

/* Nobody is left to end a wait where the other threads, or the children, are stuck for a reason of
 * their own. */
static void
drop_symptoms (GArray *impasses)
{
  for (guint i = impasses->len; i-- > 0;)
    {
      const StkImpasse *impasse = &g_array_index (impasses, StkImpasse, i);

      if (impasse->kind == STK_IMPASSE_NOBODY_LEFT && has_other_cause (impasses, impasse))
        g_array_remove_index (impasses, i);
    }
}

GArray *
stk_impasses_find (StkWaitGraph *graph)
{
  g_autoptr (GHashTable)
      victims = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GHashTable) calls = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GPtrArray) at_gates = g_ptr_array_new ();
  StkSearch search = { graph,   graph->activity, g_array_new (FALSE, FALSE, sizeof (StkImpasse)),
                       victims, calls,           at_gates };

  g_array_set_clear_func (search.impasses, clear_impasse);
  sort_waiters (&search);

  /* Those at gates come last, since they may turn out to wait for another root. */
  for (guint32 i = 0; i < graph->n_waiters; i++)
    {
      StkWaiter *waiter = &graph->waiters[i];

      if (is_unexplained (waiter) && waiter->next == NULL && !stk_is_at_gate (waiter))
        (waiter->awaits == STK_AWAITS_NOTHING ? judge_moving_holder : judge_root) (&search, waiter);
    }
  for (guint i = 0; i < at_gates->len; i++)
    judge_root (&search, at_gates->pdata[i]);
  stk_judge_database_waits (&search);
  stk_judge_unknown_locks (&search);
  drop_symptoms (search.impasses);
  return search.impasses;
}

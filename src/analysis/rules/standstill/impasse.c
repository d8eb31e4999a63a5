#include "analysis/rules/standstill/impasse.h"

#include "analysis/activity/tasks.h"

/* A lock may be held across a slow call. */
#define LONG_HOLD_SECONDS 3

/* A call is out of the ordinary after this many others at its line, if it has lasted this many
 * times longer than any of them. */
#define FEWEST_OTHER_CALLS 5
#define TIMES_LONGER 5

/* A loop that retries or polls uses less of a core than this. */
#define COMPUTING_CORES 0.25

typedef struct
{
  StkWaitGraph *graph;
  const StkActivity *activity;
  GArray *impasses;
  GHashTable *victims; /* a root -> GPtrArray of those that wait for it */
  GHashTable *calls;   /* a frame id -> Calls */
  GPtrArray *at_gates; /* StkWaiter that wait for a database, or for a lock of no known holder */
} Search;

/* The calls at one line that were seen to return. */
typedef struct
{
  guint count;
  double longest;
} Calls;

static void
clear_impasse (gpointer data)
{
  StkImpasse *impasse = data;

  g_ptr_array_unref (impasse->roots);
  g_ptr_array_unref (impasse->victims);
}

static guint32
get_place (const Search *self, const StkWaiter *waiter)
{
  return stk_activity_own_place (self->activity, stk_waiter_get_node (waiter));
}

static void
add_calls (const StkActivity *activity, const StkThreadActivity *thread, guint32 place,
           Calls *calls)
{
  const GArray *spans = stk_activity_spans (activity, thread);
  double seconds = 0;

  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);

      if (span->node != STK_ROOT && stk_activity_own_place (activity, span->node) == place)
        seconds += span->end - span->start;
      else if (seconds > 0)
        {
          calls->count++;
          calls->longest = MAX (calls->longest, seconds);
          seconds = 0;
        }
    }
}

static const Calls *
get_calls (Search *self, guint32 place)
{
  Calls *calls = g_hash_table_lookup (self->calls, GUINT_TO_POINTER (place));

  if (calls != NULL)
    return calls;
  g_hash_table_insert (self->calls, GUINT_TO_POINTER (place), calls = g_new0 (Calls, 1));
  for (guint32 i = 0; i < self->graph->n_waiters; i++)
    if (self->graph->waiters[i].thread != NULL)
      add_calls (self->activity, self->graph->waiters[i].thread, place, calls);
  return calls;
}

static StkImpasse *
add_impasse (Search *self, StkImpasseKind kind, gboolean certain, StkWaiter *root,
             const GPtrArray *victims)
{
  StkImpasse *impasse = NULL;

  for (guint i = 0; i < self->impasses->len && impasse == NULL; i++)
    {
      StkImpasse *each = &g_array_index (self->impasses, StkImpasse, i);

      if (each->kind == kind && each->certain == certain
          && get_place (self, each->roots->pdata[0]) == get_place (self, root))
        impasse = each;
    }
  if (impasse == NULL)
    {
      g_array_append_vals (self->impasses,
                           &(StkImpasse){ kind, certain, g_ptr_array_new (), g_ptr_array_new (),
                                          root->thread->stall.seconds },
                           1);
      impasse = &g_array_index (self->impasses, StkImpasse, self->impasses->len - 1);
    }
  g_ptr_array_add (impasse->roots, root);
  if (victims != NULL)
    g_ptr_array_extend (impasse->victims, (GPtrArray *) victims, NULL, NULL);
  return impasse;
}

static gboolean
any_awaits (const GPtrArray *waiters, StkAwaited awaited)
{
  for (guint i = 0; waiters != NULL && i < waiters->len; i++)
    if (((const StkWaiter *) waiters->pdata[i])->awaits == awaited)
      return TRUE;
  return FALSE;
}

static gboolean
has_idle_workers (const Search *self)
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
judge_hopeless (Search *self, StkWaiter *root, const GPtrArray *victims)
{
  const StkProcessActivity *process = root->thread->process;
  const StkCounters *counters = process->recorded->counters;
  StkMeaning wait = root->stack_class.wait;
  gboolean lasting = !self->activity->of_dumps;

  if (wait == STK_MEANING_LOCK && root->awaits == STK_AWAITS_SIBLING && counters != NULL
      && counters->forked && root->thread->main)
    add_impasse (self, STK_IMPASSE_FORKED_LOCK, TRUE, root, victims);
  else if (root->stack_class.context == STK_MEANING_IMPORT && !root->stack_class.own
           && wait == STK_MEANING_LOCK && any_awaits (victims, STK_AWAITS_THREAD))
    add_impasse (self, STK_IMPASSE_IMPORT_LOCK, TRUE, root, victims);
  else if (any_awaits (victims, STK_AWAITS_EXIT))
    add_impasse (self, STK_IMPASSE_EXIT, lasting, root, victims);
  else if (root->stack_class.own_frame == STK_NONE || wait == STK_MEANING_IDLE
           || (wait == STK_MEANING_QUEUE && !root->thread->main && victims == NULL))
    return FALSE;
  else if (wait == STK_MEANING_RESULT && root->thread->backlog > 0)
    add_impasse (self, STK_IMPASSE_NESTED_TASK, TRUE, root, victims);
  else if (wait == STK_MEANING_RESULT && has_idle_workers (self))
    add_impasse (self, STK_IMPASSE_LOST_TASK, lasting, root, victims);
  /* A callback from native code may give a result or fill a queue, and a signal handler may set an
   * event. */
  else if (wait != STK_MEANING_QUEUE)
    add_impasse (self, STK_IMPASSE_NOBODY_LEFT,
                 lasting
                     && (wait != STK_MEANING_RESULT || !stk_activity_has_native_threads (process)),
                 root, victims);
  else
    add_impasse (self, STK_IMPASSE_NOBODY_LEFT,
                 lasting && !stk_activity_has_native_threads (process)
                     && !awaits_event (self->activity, root),
                 root, victims);
  return TRUE;
}

static gboolean
is_past (const StkActivity *activity, const StkWaiter *root, const StkWaiter *waiter)
{
  return (waiter->awaits != STK_AWAITS_SIBLING || root->thread->process == waiter->thread->process)
         && stk_activity_is_past (activity, stk_waiter_get_node (root),
                                  stk_waiter_get_node (waiter));
}

static gboolean
is_at_gate (const StkWaiter *waiter)
{
  return waiter->awaits != STK_AWAITS_NOTHING && waiter->next == NULL
         && waiter->stack_class.own_frame != STK_NONE
         && (waiter->stack_class.wait == STK_MEANING_LOCK
             || (waiter->stack_class.wait == STK_MEANING_DATABASE
                 && !(waiter->status->wait.flags & STK_WAIT_PEER_RUNS)));
}

static gboolean
judge_gate (Search *self, StkWaiter *root)
{
  g_autoptr (GPtrArray) behind = g_ptr_array_new ();

  if (!root->thread->stall.asleep || is_at_gate (root))
    return FALSE;
  for (guint i = self->at_gates->len; i-- > 0;)
    if (is_past (self->activity, root, self->at_gates->pdata[i]))
      g_ptr_array_add (behind, g_ptr_array_steal_index (self->at_gates, i));
  if (behind->len > 0)
    add_impasse (self, STK_IMPASSE_PAST_GATE, root->thread->stall.seconds >= LONG_HOLD_SECONDS,
                 root, behind);
  return behind->len > 0;
}

/* A subscription is silent when there is no news, but a request is owed an answer. */
static void
judge_service_wait (Search *self, StkWaiter *root, const GPtrArray *victims)
{
  const StkStall *stall = &root->thread->stall;
  StkMeaning wait = root->stack_class.wait;
  StkWaitFlags flags = root->status->wait.flags;
  gboolean is_request = root->stack_class.in_request || wait == STK_MEANING_DATABASE
                        || wait == STK_MEANING_DISK
                        || (wait == STK_MEANING_NETWORK && (flags & STK_WAIT_WRITING));
  gboolean others_return;
  const Calls *calls;

  /* A database on this machine shows whether it works: see judge_database_waits(). */
  if (wait == STK_MEANING_DATABASE && root->status->wait.pids[0] != 0)
    return;
  /* A child that runs is slow, not stuck. A server runs for other clients too. */
  if (!stall->asleep || ((flags & STK_WAIT_PEER_RUNS) && wait != STK_MEANING_NETWORK))
    return;
  calls = get_calls (self, get_place (self, root));
  others_return = calls->count >= FEWEST_OTHER_CALLS
                  && stall->seconds >= MAX (TIMES_LONGER * calls->longest, LONG_HOLD_SECONDS);

  /* A timeout says that the wait is planned, as in a long poll. */
  if (others_return && (is_request || stall->whole))
    add_impasse (self, STK_IMPASSE_NO_ANSWER, TRUE, root, victims)->usual_seconds = calls->longest;
  else if (is_request && stall->seconds >= STK_LONG_REQUEST_SECONDS && calls->count == 0)
    add_impasse (self, STK_IMPASSE_NO_ANSWER, !(root->status->flags & STK_SAMPLE_TIMED), root,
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
judge_full_queue (Search *self, StkWaiter *root, const GPtrArray *victims)
{
  const StkStall *stall = &root->thread->stall;

  if (root->stack_class.wait != STK_MEANING_PUT || !stall->asleep
      || stall->seconds < LONG_HOLD_SECONDS)
    return FALSE;
  if (writes_to_outsider (root))
    add_impasse (self, STK_IMPASSE_FULL_PIPE, stall->seconds >= STK_LONG_REQUEST_SECONDS, root,
                 victims);
  else if (root->awaits == STK_AWAITS_SIBLING && root->stack_class.own_frame != STK_NONE
           && others_only_sleep (self->activity, root->thread))
    add_impasse (self, STK_IMPASSE_FULL_QUEUE, FALSE, root, victims);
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
judge_moving_holder (Search *self, StkWaiter *root)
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
  if (seconds >= LONG_HOLD_SECONDS)
    add_impasse (self, STK_IMPASSE_HOLDS_LOCK, certain, root, victims)->seconds = seconds;
}

/* FALSE unless the program at the other end shows why the wait does not end. */
static gboolean
judge_peer (Search *self, StkWaiter *root, const GPtrArray *victims)
{
  StkWaitFlags flags = root->status->wait.flags;

  if (flags & STK_WAIT_PEER_STOPPED)
    add_impasse (self, STK_IMPASSE_STOPPED, TRUE, root, victims);
  /* Another thread may be reading that pipe, only slowly. */
  else if (flags & STK_WAIT_PEER_WRITES)
    add_impasse (self, STK_IMPASSE_UNREAD_CHILD, !root->has_company, root, victims);
  else if ((flags & STK_WAIT_PEER_READS) && root->stack_class.wait == STK_MEANING_SUBPROCESS
           && root->thread->main && root->thread->stall.asleep && !root->has_company)
    add_impasse (self, STK_IMPASSE_UNFED_CHILD, !self->activity->of_dumps, root, victims);
  else
    return FALSE;
  return TRUE;
}

/* For a wait that something may yet end, only its length tells. */
static void
judge_length (Search *self, StkWaiter *root, const GPtrArray *victims)
{
  gboolean leads_standbys = may_be_standbys (victims)
                            && root->stack_class.wait == STK_MEANING_SLEEP;

  if (any_awaits (victims, STK_AWAITS_HOLDER) && !writes_to_outsider (root))
    add_impasse (self, STK_IMPASSE_HOLDS_LOCK,
                 root->thread->stall.seconds >= LONG_HOLD_SECONDS && !leads_standbys, root,
                 victims);
  else if (!judge_full_queue (self, root, victims) && root->stack_class.own_frame != STK_NONE
           && !judge_gate (self, root) && waits_for_service (root))
    judge_service_wait (self, root, victims);
}

static void
judge_root (Search *self, StkWaiter *root)
{
  const GPtrArray *victims = g_hash_table_lookup (self->victims, root);

  if (root->status->state == STK_STATE_STOPPED)
    {
      if (root->thread == root->thread->process->lead)
        add_impasse (self, STK_IMPASSE_STOPPED, TRUE, root, victims);
    }
  else if (root->stack_class.in_debugger)
    add_impasse (self, STK_IMPASSE_PROMPT, TRUE, root, victims);
  else if ((root->stack_class.wait == STK_MEANING_IDLE && !root->hopeless)
           || judge_peer (self, root, victims))
    return;
  else if (blocks_its_loop (self->activity, root))
    add_impasse (self, STK_IMPASSE_BLOCKED_LOOP, !self->activity->of_dumps, root, victims);
  else if (!(root->hopeless && judge_hopeless (self, root, victims)) && !self->activity->of_dumps)
    judge_length (self, root, victims);
}

/* One call may both take a connection and use it. */
static gboolean
uses_what_it_took (const Search *self, const StkWaiter *waiter, const StkWaiter *at_gate)
{
  return !is_at_gate (waiter) && waiter->thread->process == at_gate->thread->process
         && get_place (self, waiter) == get_place (self, at_gate);
}

static guint
count_workers_past (const Search *self, const StkWaiter *at_gate)
{
  guint count = 0;

  for (guint32 i = 0; i < self->graph->n_waiters; i++)
    {
      const StkWaiter *waiter = &self->graph->waiters[i];

      count += waiter->thread != NULL && waiter->thread->total > 0 && !waiter->thread->ended
               && !waiter->thread->stall.asleep
               && (is_past (self->activity, waiter, at_gate)
                   || uses_what_it_took (self, waiter, at_gate));
    }
  return count;
}

/* A lock that is waited for only briefly may be a signal between threads. That is unlikely when
 * threads stand at two different locks. */
static void
judge_unknown_locks (Search *self)
{
  g_autoptr (GHashTable) places = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->at_gates->len; i++)
    g_hash_table_add (places, GUINT_TO_POINTER (get_place (self, self->at_gates->pdata[i])));
  for (guint i = 0; i < self->at_gates->len && !self->activity->of_dumps; i++)
    {
      StkWaiter *waiter = g_ptr_array_index (self->at_gates, i);
      const GPtrArray *victims = g_hash_table_lookup (self->victims, waiter);
      guint n_past;

      if (waiter->stack_class.wait != STK_MEANING_LOCK || waiter->hopeless
          || waiter->stack_class.in_task || any_awaits (victims, STK_AWAITS_HOLDER)
          || get_calls (self, get_place (self, waiter))->count > 0)
        continue;
      /* One that works past that line may have the lock for a long task. Several share a semaphore.
       */
      n_past = count_workers_past (self, waiter);
      if (n_past <= 1)
        add_impasse (self,
                     waiter->status->wait.pids[0] != 0 ? STK_IMPASSE_FILE_LOCK : STK_IMPASSE_LOCK,
                     n_past == 0
                         && (waiter->thread->stall.seconds >= LONG_HOLD_SECONDS
                             || g_hash_table_size (places) > 1),
                     waiter, victims);
    }
}

/* Neither the thread nor its peer was seen to do anything during its stall. */
static gboolean
never_ran (const StkActivity *activity, const StkThreadActivity *thread)
{
  const GArray *spans = stk_activity_spans (activity, thread);

  for (guint i = spans->len;
       i-- > 0 && g_array_index (spans, StkSpan, i).start >= thread->stall.since;)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);

      if (span->node != thread->stall.stack.node
          || (stk_profile_status (activity->profile, span->status)->wait.flags
              & STK_WAIT_PEER_RUNS))
        return FALSE;
    }
  return TRUE;
}

/* A database that sleeps on a query waits for another transaction. If just one thread of the job
 * stands anywhere else in the user's code, that transaction is likely to be its. */
static void
judge_database_waits (Search *self)
{
  g_autoptr (GPtrArray) waiting = g_ptr_array_new ();
  StkImpasse *only = self->impasses->len == 1 ? &g_array_index (self->impasses, StkImpasse, 0)
                                              : NULL;

  for (guint i = 0; i < self->at_gates->len && !self->activity->of_dumps; i++)
    {
      StkWaiter *waiter = g_ptr_array_index (self->at_gates, i);

      if (waiter->stack_class.wait == STK_MEANING_DATABASE
          && waiter->thread->stall.seconds >= STK_LONG_REQUEST_SECONDS
          && (waiter->status->wait.pids[0] != 0 || waiter->status->wait.kind == STK_WAIT_SLEEP)
          && never_ran (self->activity, waiter->thread))
        g_ptr_array_add (waiting, waiter);
    }
  if (waiting->len > 0 && only != NULL && only->kind == STK_IMPASSE_NO_ANSWER
      && only->roots->len == 1 && !is_at_gate (only->roots->pdata[0]))
    {
      only->kind = STK_IMPASSE_BESIDE_DATABASE;
      only->certain = TRUE;
      g_ptr_array_extend (only->victims, waiting, NULL, NULL);
      return;
    }
  for (guint i = 0; i < waiting->len; i++)
    add_impasse (self, STK_IMPASSE_IDLE_DATABASE, TRUE, waiting->pdata[i], NULL);
}

static gboolean
is_unexplained (const StkWaiter *waiter)
{
  return waiter->thread != NULL && !waiter->thread->process->explained
         && waiter->thread->process->usable
         && waiter->thread->process->recorded->info->role != STK_ROLE_HELPER;
}

static void
sort_waiters (Search *self)
{
  for (guint32 i = 0; i < self->graph->n_waiters; i++)
    {
      StkWaiter *waiter = &self->graph->waiters[i];
      StkWaiter *root = stk_waiter_find_root (waiter);

      if (is_unexplained (waiter) && is_at_gate (waiter))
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
  Search search = { graph,   graph->activity, g_array_new (FALSE, FALSE, sizeof (StkImpasse)),
                    victims, calls,           at_gates };

  g_array_set_clear_func (search.impasses, clear_impasse);
  sort_waiters (&search);

  /* Those at gates come last, since they may turn out to wait for another root. */
  for (guint32 i = 0; i < graph->n_waiters; i++)
    {
      StkWaiter *waiter = &graph->waiters[i];

      if (is_unexplained (waiter) && waiter->next == NULL && !is_at_gate (waiter))
        (waiter->awaits == STK_AWAITS_NOTHING ? judge_moving_holder : judge_root) (&search, waiter);
    }
  for (guint i = 0; i < at_gates->len; i++)
    judge_root (&search, at_gates->pdata[i]);
  judge_database_waits (&search);
  judge_unknown_locks (&search);
  drop_symptoms (search.impasses);
  return search.impasses;
}

#include "analysis/rules/standstill/gates.h"

static gboolean
is_past (const StkActivity *activity, const StkWaiter *root, const StkWaiter *waiter)
{
  return (waiter->awaits != STK_AWAITS_SIBLING || root->thread->process == waiter->thread->process)
         && stk_activity_is_past (activity, stk_waiter_get_node (root),
                                  stk_waiter_get_node (waiter));
}

gboolean
stk_is_at_gate (const StkWaiter *waiter)
{
  return waiter->awaits != STK_AWAITS_NOTHING && waiter->next == NULL
         && waiter->stack_class.own_frame != STK_NONE
         && (waiter->stack_class.wait == STK_MEANING_LOCK
             || (waiter->stack_class.wait == STK_MEANING_DATABASE
                 && !(waiter->status->wait.flags & STK_WAIT_PEER_RUNS)));
}

gboolean
stk_judge_gate (StkSearch *self, StkWaiter *root)
{
  g_autoptr (GPtrArray) behind = g_ptr_array_new ();

  if (!root->thread->stall.asleep || stk_is_at_gate (root))
    return FALSE;
  for (guint i = self->at_gates->len; i-- > 0;)
    if (is_past (self->activity, root, self->at_gates->pdata[i]))
      g_ptr_array_add (behind, g_ptr_array_steal_index (self->at_gates, i));
  if (behind->len > 0)
    stk_search_add (self, STK_IMPASSE_PAST_GATE,
                    root->thread->stall.seconds >= STK_LONG_HOLD_SECONDS, root, behind);
  return behind->len > 0;
}

/* One call may both take a connection and use it. */
static gboolean
uses_what_it_took (const StkSearch *self, const StkWaiter *waiter, const StkWaiter *at_gate)
{
  return !stk_is_at_gate (waiter) && waiter->thread->process == at_gate->thread->process
         && stk_search_get_place (self, waiter) == stk_search_get_place (self, at_gate);
}

static guint
count_workers_past (const StkSearch *self, const StkWaiter *at_gate)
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

void
stk_judge_unknown_locks (StkSearch *self)
{
  g_autoptr (GHashTable) places = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->at_gates->len; i++)
    g_hash_table_add (places,
                      GUINT_TO_POINTER (stk_search_get_place (self, self->at_gates->pdata[i])));
  for (guint i = 0; i < self->at_gates->len && !self->activity->of_dumps; i++)
    {
      StkWaiter *waiter = g_ptr_array_index (self->at_gates, i);
      const GPtrArray *victims = g_hash_table_lookup (self->victims, waiter);
      guint n_past;

      if (waiter->stack_class.wait != STK_MEANING_LOCK || waiter->hopeless
          || waiter->stack_class.in_task || stk_any_awaits (victims, STK_AWAITS_HOLDER)
          || stk_search_get_calls (self, stk_search_get_place (self, waiter))->count > 0)
        continue;
      /* One that works past that line may have the lock for a long task. Several share a semaphore.
       */
      n_past = count_workers_past (self, waiter);
      if (n_past <= 1)
        stk_search_add (
            self, waiter->status->wait.pids[0] != 0 ? STK_IMPASSE_FILE_LOCK : STK_IMPASSE_LOCK,
            n_past == 0
                && (waiter->thread->stall.seconds >= STK_LONG_HOLD_SECONDS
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

/* A proxy or a tunnel sleeps while the database behind it computes. SQLite sleeps when it is
 * locked.
 */
static gboolean
shows_database (const StkWaiter *waiter)
{
  static const char *const servers[] = { "postgres", "postmaster",   "mysqld",        "mariadbd",
                                         "mongod",   "redis-server", "valkey-server", NULL };
  const StkWait *wait = &waiter->status->wait;

  return wait->kind == STK_WAIT_SLEEP
         || (wait->peer != NULL && g_strv_contains (servers, wait->peer));
}

void
stk_judge_database_waits (StkSearch *self)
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
      && only->roots->len == 1 && !stk_is_at_gate (only->roots->pdata[0]))
    {
      only->kind = STK_IMPASSE_BESIDE_DATABASE;
      only->certain |= shows_database (waiting->pdata[0]);
      g_ptr_array_extend (only->victims, waiting, NULL, NULL);
      return;
    }
  for (guint i = 0; i < waiting->len; i++)
    stk_search_add (self, STK_IMPASSE_IDLE_DATABASE, shows_database (waiting->pdata[i]),
                    waiting->pdata[i], NULL);
}

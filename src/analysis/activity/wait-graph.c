#include "analysis/activity/wait-graph.h"

static StkProcessActivity *
find_process (const StkWaitGraph *self, const StkProcessActivity *on_host_of, int pid)
{
  g_autofree char *id = stk_process_dup_id (
      &(StkProcess){ .host = on_host_of->recorded->info->host, .pid = pid });

  return g_hash_table_lookup (self->processes, id);
}

/* Its main thread for a `tid` of 0. */
static StkWaiter *
find_thread (const StkWaitGraph *self, const StkProcessActivity *process, int tid)
{
  for (guint i = 0; process != NULL && i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (thread->traced && !thread->ended
          && (tid != 0 ? stk_profile_thread (self->activity->profile, thread->id)->tid == tid
                       : thread->main))
        return &self->waiters[thread->id];
    }
  return NULL;
}

/* Python waits for the threads that are no daemons. It is held up for good by one that stands. */
static StkWaiter *
find_last_thread (const StkWaitGraph *self, const StkThreadActivity *main_thread)
{
  const GPtrArray *threads = main_thread->process->threads;
  StkWaiter *found = NULL;

  for (guint i = 0; i < threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (threads, i);

      if (thread == main_thread || thread->ended
          || (stk_profile_thread (self->activity->profile, thread->id)->flags
              & STK_THREAD_IS_DAEMON))
        continue;
      if (!stk_stall_is_long (&thread->stall))
        return &self->waiters[thread->id];
      if (found == NULL || self->activity->classes[thread->usual].own_frame != STK_NONE)
        found = &self->waiters[thread->id];
    }
  return found;
}

/* NULL unless all at the other end were recorded. A process often has both ends of its own pipe. */
static StkWaiter *
find_other_end (const StkWaitGraph *self, const StkWaiter *waiter)
{
  const StkWait *wait = &waiter->status->wait;
  guint n_pids = stk_wait_count_pids (wait);

  for (guint i = 0; i < n_pids; i++)
    if (find_process (self, waiter->thread->process, wait->pids[i]) == NULL)
      return NULL;
  return n_pids > 0
             ? find_thread (self, find_process (self, waiter->thread->process, wait->pids[0]), 0)
             : NULL;
}

/* A fork server tells when its child ends, so the pipe does not show which child is joined. That
 * makes no difference if all of them stand on one line. */
static StkWaiter *
find_child_of_fork_server (const StkWaitGraph *self, const StkProcessActivity *parent)
{
  const StkActivity *activity = self->activity;
  StkWaiter *first = NULL;
  guint32 place = STK_NONE;

  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      const StkProcessActivity *process = &activity->processes[i];
      StkWaiter *child;
      guint32 own_frame;

      if (process->recorded->info->works_for <= 0 || process->recorded->exited
          || !stk_activity_is_child (process, parent))
        continue;
      child = find_thread (self, process, 0);
      if (child == NULL || !stk_stall_is_long_sleep (&child->thread->stall))
        return NULL;
      own_frame = stk_activity_own_frame (activity, child->thread->stall.stack.node);
      if (own_frame == STK_ROOT
          || (first != NULL && stk_activity_frame (activity, own_frame) != place))
        return NULL;
      place = stk_activity_frame (activity, own_frame);
      first = first != NULL ? first : child;
    }
  return first;
}

static StkAwaited
link_lock (const StkWaitGraph *self, StkWaiter *waiter)
{
  const StkWait *wait = &waiter->status->wait;
  const StkProcessActivity *process = waiter->thread->process;

  if (wait->holder != 0)
    waiter->next = find_thread (self, process, wait->holder);
  if (waiter->next != NULL)
    return wait->flags & STK_WAIT_JOIN ? STK_AWAITS_THREAD : STK_AWAITS_HOLDER;
  if ((wait->flags & STK_WAIT_JOIN) && waiter->thread->main
      && waiter->stack_class.own_frame == STK_NONE)
    return (waiter->next = find_last_thread (self, waiter->thread)) != NULL ? STK_AWAITS_EXIT
                                                                            : STK_AWAITS_OUTSIDE;

  /* Native code has locks of its own, and threads of its own to release them. */
  if (waiter->stack_class.wait == STK_MEANING_BLOCKED
      || waiter->stack_class.wait == STK_MEANING_NONE
      || stk_stack_class_meets_peers (waiter->stack_class))
    return STK_AWAITS_OUTSIDE;
  if (wait->target == NULL || wait->target[0] != '/')
    return STK_AWAITS_SIBLING;
  return process->recorded->info->role == STK_ROLE_WORKER
                 && find_process (self, process,
                                  stk_process_get_parent_pid (process->recorded->info))
                        == NULL
             ? STK_AWAITS_OUTSIDE
             : STK_AWAITS_RELATIVE;
}

static StkAwaited
link_waiter (const StkWaitGraph *self, StkWaiter *waiter)
{
  const StkWait *wait = &waiter->status->wait;

  if (waiter->status->state == STK_STATE_STOPPED || (wait->flags & STK_WAIT_LISTENING))
    return STK_AWAITS_OUTSIDE;
  if (wait->kind == STK_WAIT_LOCK)
    return link_lock (self, waiter);
  if (wait->kind == STK_WAIT_POLL && (wait->flags & STK_WAIT_OUTSIDE))
    return STK_AWAITS_OUTSIDE;

  waiter->next = find_other_end (self, waiter);
  if (waiter->stack_class.wait == STK_MEANING_JOIN && wait->kind == STK_WAIT_PIPE
      && (waiter->next == NULL
          || waiter->next->thread->process->recorded->info->role == STK_ROLE_HELPER))
    waiter->next = find_child_of_fork_server (self, waiter->thread->process);
  /* The kernel names only the process that holds a file lock. */
  if (waiter->next == NULL
      || (wait->kind == STK_WAIT_FILE_LOCK
          && waiter->next->thread->process == waiter->thread->process))
    {
      waiter->next = NULL;
      return STK_AWAITS_OUTSIDE;
    }
  if (waiter->next->thread->process == waiter->thread->process && stk_wait_count_pids (wait) == 1)
    {
      waiter->next = NULL;
      return STK_AWAITS_SIBLING;
    }
  if (wait->kind == STK_WAIT_FILE_LOCK)
    return STK_AWAITS_HOLDER;
  if (wait->kind == STK_WAIT_CHILD || waiter->stack_class.wait == STK_MEANING_JOIN)
    return STK_AWAITS_CHILD;
  return wait->flags & STK_WAIT_WRITING ? STK_AWAITS_READER : STK_AWAITS_WRITER;
}

/* Whether it may yet do something for another thread. A known watchdog or an idle pool will not,
 * but a thread that reads a pipe passes on what comes, and a timer calls back. */
static gboolean
can_act (const StkWaiter *waiter)
{
  if (waiter->thread == NULL || waiter->thread->ended || waiter->hopeless)
    return FALSE;
  if (waiter->awaits == STK_AWAITS_NOTHING || waiter->stack_class.own_frame != STK_NONE
      || waiter->thread->main)
    return TRUE;
  if (waiter->status->wait.kind != STK_WAIT_LOCK && waiter->status->wait.kind != STK_WAIT_SLEEP)
    return TRUE;
  return (waiter->status->flags & STK_SAMPLE_TIMED) && !waiter->stack_class.in_pool;
}

/* For each process, and last for the job, whether any thread of it can act. */
static gboolean *
find_actors (const StkWaitGraph *self)
{
  const StkActivity *activity = self->activity;
  gboolean *actors = g_new0 (gboolean, activity->n_processes + 1);

  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      const StkProcessActivity *process = &activity->processes[i];

      actors[i] = !process->traced && !process->recorded->exited;
      for (guint j = 0; process->traced && j < process->threads->len; j++)
        actors[i] |= can_act (
            &self->waiters[((StkThreadActivity *) process->threads->pdata[j])->id]);
      actors[activity->n_processes] |= actors[i]
                                       && process->recorded->info->role != STK_ROLE_HELPER;
    }
  return actors;
}

static gboolean
waits_for_any_child (const StkWaiter *waiter)
{
  return waiter->awaits == STK_AWAITS_CHILD && waiter->status->wait.kind == STK_WAIT_CHILD
         && stk_wait_count_pids (&waiter->status->wait) > 1;
}

static gboolean
has_hope (const StkWaitGraph *self, const StkWaiter *waiter, const gboolean *actors)
{
  const StkWait *wait = &waiter->status->wait;

  switch (waits_for_any_child (waiter) ? STK_AWAITS_WRITER : waiter->awaits)
    {
    case STK_AWAITS_SIBLING:
      return actors[waiter->thread->process->recorded->index];
    case STK_AWAITS_RELATIVE:
      return actors[self->activity->n_processes];
    case STK_AWAITS_READER:
    case STK_AWAITS_WRITER:
      for (guint i = 0; i < stk_wait_count_pids (wait); i++)
        if (actors[find_process (self, waiter->thread->process, wait->pids[i])->recorded->index])
          return TRUE;
      return FALSE;
    default:
      return !waiter->next->hopeless;
    }
}

/* All start without hope, and gain it from those that have it. */
static void
find_hopeless (StkWaitGraph *self)
{
  gboolean changed = TRUE;

  while (changed)
    {
      g_autofree gboolean *actors = find_actors (self);

      changed = FALSE;
      for (guint32 i = 0; i < self->n_waiters; i++)
        if (self->waiters[i].hopeless && has_hope (self, &self->waiters[i], actors))
          {
            self->waiters[i].hopeless = FALSE;
            changed = TRUE;
          }
    }
}

static guint32
get_own_function (const StkWaitGraph *self, const StkWaiter *waiter)
{
  guint32 node = waiter != NULL && waiter->thread != NULL ? waiter->thread->stall.stack.node
                                                          : STK_NONE;

  return node != STK_NONE && node != STK_ROOT
             ? stk_activity_function (self->activity, stk_activity_own_frame (self->activity, node))
             : STK_NONE;
}

/* After a fork, every relative has the end of a pipe that one of them writes to. Only those that
 * wait in the same function are surely readers too. */
static gboolean
has_other_writers (const StkWaitGraph *self, const StkWaiter *waiter)
{
  const StkWait *wait = &waiter->status->wait;

  for (guint i = 1; waiter->awaits == STK_AWAITS_WRITER && i < stk_wait_count_pids (wait); i++)
    {
      const StkProcessActivity *other = find_process (self, waiter->thread->process, wait->pids[i]);

      if (other != waiter->thread->process
          && get_own_function (self, find_thread (self, other, 0))
                 != get_own_function (self, waiter))
        return TRUE;
    }
  return FALSE;
}

/* The kernel names the process at a pipe's other end, and `next` is its main thread. But any thread
 * of it could write, and any child could end a wait for children. */
static gboolean
is_sure_of_next (const StkWaitGraph *self, const StkWaiter *waiter)
{
  const StkStall *stall = &waiter->thread->stall;

  if (waiter->hopeless || waiter->awaits == STK_AWAITS_HOLDER)
    return !has_other_writers (self, waiter);
  return waiter->awaits != STK_AWAITS_WRITER && !waits_for_any_child (waiter) && stall->asleep
         && stall->seconds > 0;
}

static gboolean
may_run_own_code (const StkWaitGraph *self, const StkThreadActivity *thread)
{
  const StkWaiter *waiter = &self->waiters[thread->id];

  /* One that joins a thread of the user's does nothing before that one has done all it does. */
  if (waiter->awaits == STK_AWAITS_THREAD && waiter->next != NULL
      && !(waiter->status->flags & STK_SAMPLE_TIMED)
      && self->activity->classes[waiter->next->thread->usual].own_frame != STK_NONE)
    return FALSE;
  return can_act (waiter) && self->activity->classes[thread->usual].own_frame != STK_NONE;
}

static void
find_company (StkWaitGraph *self, const StkProcessActivity *process)
{
  guint n = 0;

  for (guint i = 0; i < process->threads->len; i++)
    n += may_run_own_code (self, process->threads->pdata[i]);
  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      self->waiters[thread->id].has_company = n > (guint) may_run_own_code (self, thread);
    }
}

static void
find_cycles (StkWaitGraph *self)
{
  g_autofree guint32 *walks = g_new0 (guint32, self->n_waiters);

  for (guint32 i = 0; i < self->n_waiters; i++)
    {
      StkWaiter *waiter = &self->waiters[i];

      for (; waiter != NULL && walks[waiter - self->waiters] == 0; waiter = waiter->next)
        walks[waiter - self->waiters] = i + 1;
      if (waiter == NULL || walks[waiter - self->waiters] != i + 1)
        continue;
      for (; !waiter->in_cycle; waiter = waiter->next)
        waiter->in_cycle = TRUE;
    }
}

static void
add_waiter (StkWaitGraph *self, StkThreadActivity *thread)
{
  StkWaiter *waiter = &self->waiters[thread->id];

  if (thread->stall.stack.node == STK_NONE)
    return;
  waiter->stack_class = stk_activity_classify (self->activity, thread, thread->stall.stack);
  waiter->status = stk_activity_status (self->activity, thread->stall.stack);
  if (!stk_stall_is_long (&thread->stall))
    return;
  waiter->awaits = link_waiter (self, waiter);
  /* A queue's own mutex is held only for a moment, so this is no wait for an item or for room. */
  if (waiter->stack_class.leaf == STK_MEANING_LOCK && waiter->awaits == STK_AWAITS_SIBLING)
    waiter->stack_class.wait = STK_MEANING_LOCK;
  waiter->hopeless = waiter->awaits > STK_AWAITS_OUTSIDE && thread->stall.asleep
                     && !(waiter->status->flags & STK_SAMPLE_TIMED);
}

StkWaitGraph *
stk_wait_graph_new (const StkActivity *activity)
{
  StkWaitGraph *self;

  g_return_val_if_fail (activity != NULL, NULL);

  self = g_new0 (StkWaitGraph, 1);
  self->activity = activity;
  self->n_waiters = activity->profile->threads->len;
  self->waiters = g_new0 (StkWaiter, self->n_waiters);
  self->processes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint32 i = 0; i < activity->n_processes; i++)
    if (activity->processes[i].traced && activity->processes[i].sees_waits
        && !activity->processes[i].recorded->exited)
      g_hash_table_insert (self->processes,
                           stk_process_dup_id (activity->processes[i].recorded->info),
                           &activity->processes[i]);
  for (guint32 i = 0; i < self->n_waiters; i++)
    self->waiters[i].thread = activity->threads[i].traced ? &activity->threads[i] : NULL;
  for (guint32 i = 0; i < self->n_waiters; i++)
    if (activity->threads[i].traced)
      add_waiter (self, &activity->threads[i]);

  find_hopeless (self);
  for (guint32 i = 0; i < self->n_waiters; i++)
    if (self->waiters[i].next != NULL && !is_sure_of_next (self, &self->waiters[i]))
      self->waiters[i].next = NULL;
  find_cycles (self);
  for (guint32 i = 0; i < activity->n_processes; i++)
    find_company (self, &activity->processes[i]);
  return self;
}

void
stk_wait_graph_free (StkWaitGraph *self)
{
  g_hash_table_unref (self->processes);
  g_free (self->waiters);
  g_free (self);
}

StkWaiter *
stk_waiter_find_root (StkWaiter *self)
{
  while (!self->in_cycle && self->next != NULL)
    self = self->next;
  return self;
}

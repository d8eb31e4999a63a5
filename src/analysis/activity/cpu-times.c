/* How much each thread ran. time.sleep(), lock.acquire() and sock.recv() are C calls, so their
 * caller looks busy. A trace says that it was not; without one, only the thread's CPU time can. */
#include "analysis/activity/activity.h"

/* A stack counts as a wait if the thread's whole CPU time could not fill this much of it. */
#define MOST_RUNNING 0.5
/* The share of a thread's time by which the kernel's figures and the samples may disagree. */
#define TOLERANCE 0.08
/* A thread that was off the CPU for this much of its busy-looking time waited in all of it. */
#define NEARLY_ALL 0.95
/* The kernel's word on a wait is from one moment. It fits a thread that is in one place this much.
 */
#define ONE_PLACE 0.9

static void
read_clocks (StkThreadActivity *thread)
{
  double seconds = thread->process->recorded->seconds;

  thread->cores = -1;
  if (thread->clock == NULL || thread->clock->cpu_seconds < 0 || seconds <= 0)
    return;
  thread->cores = thread->clock->cpu_seconds / seconds;
  thread->queued = MAX (thread->clock->runqueue_seconds, 0) / seconds;
}

/* Threads that the kernel's figures cannot be matched with share the CPU time that is left over. If
 * that is next to none, they all waited. */
static void
share_out_clocks (StkProcessActivity *process)
{
  const StkRecordedProcess *recorded = process->recorded;
  double left = 0;

  if (recorded->clocks->len == 0 || recorded->seconds <= 0)
    return;
  for (guint i = 0; i < recorded->clocks->len; i++)
    left += MAX (g_array_index (recorded->clocks, StkThreadClock, i).cpu_seconds, 0)
            / recorded->seconds;
  for (guint i = 0; i < process->threads->len; i++)
    left -= MAX (((StkThreadActivity *) process->threads->pdata[i])->cores, 0);

  for (guint i = 0; left < STK_QUIET_CORES && i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      /* One that came and went may have taken its CPU time with it. */
      if (thread->cores < 0 && stk_thread_was_always_there (thread))
        thread->cores = 0;
    }
}

double
stk_activity_unexplained (const StkThreadActivity *thread)
{
  const StkProcessActivity *process = thread->process;
  double awake = process->sees_waits ? (thread->total - thread->waiting) / process->ticks : 1;

  return MAX (awake - thread->cores - thread->queued, 0);
}

static void
find_certain_waits (const StkActivity *activity, StkThreadActivity *thread)
{
  double on_core = (thread->cores + thread->queued) * thread->process->ticks;
  double missing = stk_activity_unexplained (thread) * thread->process->ticks;

  if (missing < TOLERANCE * thread->total)
    return;
  thread->all_blocked = missing >= NEARLY_ALL * (thread->total - thread->waiting);
  for (guint i = 0; i < thread->stacks->len && thread->n_blocked < STK_MOST_BLOCKED; i++)
    {
      StkStack stack = stk_activity_stack (thread, i);

      if (on_core < MOST_RUNNING * stack.weight && stack.weight >= TOLERANCE * thread->total
          && stk_stack_class_looks_busy (activity->classes[stack.node]))
        thread->blocked[thread->n_blocked++] = stack.node;
    }
}

static void
ask_kernel (StkThreadActivity *thread)
{
  if (thread->clock == NULL || thread->steady < ONE_PLACE * thread->total
      || thread->waiting > (1 - ONE_PLACE) * thread->total)
    return;
  thread->kernel_wait = g_strcmp0 (thread->clock->state, "D") == 0
                            ? STK_MEANING_DISK
                            : stk_wchan_meaning (thread->clock->wchan);
}

static void
read_states (StkThreadActivity *thread)
{
  thread->cores = stk_thread_share_in (thread, STK_STATE_RUNNING)
                  + stk_thread_share_in (thread, STK_STATE_GC);
  thread->queued = stk_thread_share_in (thread, STK_STATE_QUEUED);
}

void
stk_activity_find_blocked (const StkActivity *self, StkProcessActivity *process)
{
  gboolean by_states = process->traced && process->sees_waits;

  for (guint i = 0; i < process->threads->len; i++)
    (by_states ? read_states : read_clocks) (g_ptr_array_index (process->threads, i));
  if (by_states)
    return;
  share_out_clocks (process);
  stk_activity_find_contenders (process);

  for (guint i = 0; process->sees_waits && i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (thread->cores >= 0 && !thread->contends)
        find_certain_waits (self, thread);
      ask_kernel (thread);
    }
}

StkStackClass
stk_activity_classify (const StkActivity *self, const StkThreadActivity *thread, StkStack stack)
{
  StkStackClass stack_class = self->classes[stack.node];
  gboolean blocked = thread->all_blocked;

  stack_class.in_task |= thread->hosts_greenlets && stack_class.own_frame != STK_NONE
                         && stack_class.wait != STK_MEANING_IDLE;
  if (stack.status != 0)
    return stk_stack_class_add_status (stack_class, self->status_classes[stack.status]);
  for (guint i = 0; i < thread->n_blocked; i++)
    blocked |= thread->blocked[i] == stack.node;
  if (blocked && stk_stack_class_looks_busy (stack_class))
    stack_class.wait = thread->kernel_wait != STK_MEANING_NONE ? thread->kernel_wait
                                                               : STK_MEANING_BLOCKED;
  /* A thread that has a core all the time, and never leaves its line, is inside one C call. */
  stack_class.native = thread->cores + thread->queued >= ONE_PLACE
                       && thread->steady == thread->total;
  return stack_class;
}

StkStackClass
stk_activity_classify_usual (const StkActivity *self, const StkThreadActivity *thread)
{
  return stk_activity_classify (self, thread,
                                (StkStack){ thread->usual, .status = thread->usual_status });
}

gboolean
stk_activity_used_cpu (const StkProcessActivity *process)
{
  const StkRecordedProcess *recorded = process->recorded;
  double cpu_seconds = 0;

  for (guint i = 0; i < recorded->clocks->len; i++)
    cpu_seconds += MAX (g_array_index (recorded->clocks, StkThreadClock, i).cpu_seconds, 0);
  return recorded->seconds > 0 && cpu_seconds >= STK_QUIET_CORES * recorded->seconds;
}

/* Finds waits that have no frame. time.sleep(), lock.acquire() and sock.recv() are C calls, so
 * their caller looks busy, and only the thread's CPU time tells that it was not. */
#include "analysis/activity/activity.h"

#include <math.h>

/* The share of a thread's time by which the kernel's figures and the samples may disagree. */
#define TOLERANCE 0.12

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
      if (thread->cores < 0 && thread->total >= 0.9 * process->ticks)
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

/* The heaviest stacks that look busy, heaviest first; unused places have no weight. */
static void
find_candidates (const StkActivity *activity, const StkThreadActivity *thread, StkStack *candidates)
{
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (thread, i);

      if (stack.weight < 0.04 * thread->total
          || !stk_stack_class_looks_busy (activity->classes[stack.node]))
        continue;
      for (guint j = 0; j < STK_MOST_BLOCKED; j++)
        if (stack.weight > candidates[j].weight)
          {
            StkStack lighter = candidates[j];

            candidates[j] = stack;
            stack = lighter;
          }
    }
}

/* Whether its function is seen on another line too, as one that computes is. */
static gboolean
is_in_loop (const StkActivity *activity, const StkStack *candidates, guint index)
{
  for (guint j = 0; j < STK_MOST_BLOCKED && candidates[index].weight > 0; j++)
    if (candidates[j].weight > 0
        && stk_activity_frame (activity, candidates[j].node)
               != stk_activity_frame (activity, candidates[index].node)
        && stk_activity_function (activity, candidates[j].node)
               == stk_activity_function (activity, candidates[index].node))
      return TRUE;
  return FALSE;
}

/* A wait sits on one line, while work spreads out: take the fewest heavy stacks that add up to the
 * missing time. */
static void
choose_blocked (const StkActivity *activity, StkThreadActivity *thread, double missing)
{
  StkStack candidates[STK_MOST_BLOCKED] = { 0 };
  double least_error = MIN (missing, (TOLERANCE + 0.2 * missing / thread->total) * thread->total);
  guint best = 0;

  find_candidates (activity, thread, candidates);
  for (guint subset = 1; subset < 1U << STK_MOST_BLOCKED; subset++)
    {
      double sum = 0, penalty = 0;

      for (guint j = 0; j < STK_MOST_BLOCKED; j++)
        if (subset & 1U << j)
          {
            sum += candidates[j].weight;
            penalty += (is_in_loop (activity, candidates, j) ? 0.06 : 0.02) * thread->total;
          }
      if (fabs (sum - missing) + penalty < least_error)
        {
          least_error = fabs (sum - missing) + penalty;
          best = subset;
        }
    }
  for (guint j = 0; j < STK_MOST_BLOCKED; j++)
    if (best & 1U << j)
      thread->blocked[thread->n_blocked++] = candidates[j].node;
}

/* The kernel's word is from one moment, so it only fits a thread that waits in one place. */
static void
ask_kernel (StkThreadActivity *thread, double missing)
{
  gboolean one_place = (thread->steady >= 0.9 * thread->total
                        && thread->waiting < 0.1 * thread->total)
                       || (thread->n_blocked == 1 && thread->waiting < 0.15 * missing);

  if (thread->clock == NULL || !one_place)
    return;
  thread->kernel_wait = g_strcmp0 (thread->clock->state, "D") == 0
                            ? STK_MEANING_DISK
                            : stk_wchan_meaning (thread->clock->wchan);
}

void
stk_activity_find_blocked (const StkActivity *self, StkProcessActivity *process)
{
  for (guint i = 0; i < process->threads->len; i++)
    read_clocks (g_ptr_array_index (process->threads, i));
  share_out_clocks (process);
  stk_activity_find_contenders (process);

  for (guint i = 0; process->sees_waits && i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);
      double missing = stk_activity_unexplained (thread) * process->ticks;

      if (thread->cores >= 0 && !thread->contends && missing >= 0.08 * thread->total)
        {
          thread->all_blocked = missing >= 0.95 * (thread->total - thread->waiting);
          /* A thread that has been woken is still on its line until it gets a core. */
          choose_blocked (self, thread, missing * (1 + thread->queued));
        }
      ask_kernel (thread, missing);
    }
}

StkStackClass
stk_activity_classify (const StkActivity *self, const StkThreadActivity *thread, guint32 node)
{
  StkStackClass stack_class = self->classes[node];
  gboolean blocked = thread->all_blocked;

  for (guint i = 0; i < thread->n_blocked; i++)
    blocked |= thread->blocked[i] == node;
  if (blocked && stk_stack_class_looks_busy (stack_class))
    stack_class.wait = thread->kernel_wait != STK_MEANING_NONE ? thread->kernel_wait
                                                               : STK_MEANING_BLOCKED;
  return stack_class;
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

#include "analysis/rules/waits.h"

/* Waiting for a core stretches a little housekeeping to several times its CPU time. */
#define MOSTLY_IDLE 0.8
/* A process that is busy for less of its time than this only waited. */
#define BUSY_SHARE 0.02
/* Attaching and the dumps wake a sleeping thread this often. */
#define SWITCHES_BY_SAMPLER 2

StkPeerWait
stk_rate_peer_wait (StkStackClass stack_class)
{
  if (stk_stack_class_meets_peers (stack_class))
    return STK_PEER_WAIT_COLLECTIVE;
  if (stack_class.context != STK_MEANING_NONE && stack_class.context != STK_MEANING_IMPORT)
    return STK_PEER_WAIT_NO;
  if (stack_class.computes || stack_class.foreign)
    return STK_PEER_WAIT_NO;
  if (stack_class.leaf == STK_MEANING_EXCHANGE
      && (stack_class.own || stack_class.native || stack_class.wait == STK_MEANING_BLOCKED))
    return STK_PEER_WAIT_HANDOVER;

  switch (stack_class.wait)
    {
    case STK_MEANING_QUEUE:
    case STK_MEANING_PUT:
    case STK_MEANING_LOCK:
    case STK_MEANING_POLL:
      /* If no frame names the wait, it is a C call on some descriptor, which says less. */
      return stack_class.leaf >= STK_MEANING_IDLE ? STK_PEER_WAIT_HANDOVER : STK_PEER_WAIT_SOCKET;
    case STK_MEANING_NETWORK:
      return STK_PEER_WAIT_SOCKET;
    case STK_MEANING_BLOCKED:
      return STK_PEER_WAIT_BLOCKED;
    case STK_MEANING_SLEEP:
      return STK_PEER_WAIT_SLEEP;
    case STK_MEANING_NONE:
      return stack_class.own || stack_class.native ? STK_PEER_WAIT_POSSIBLE : STK_PEER_WAIT_NO;
    default:
      return STK_PEER_WAIT_NO;
    }
}

gboolean
stk_was_woken (const StkActivity *activity, const StkThreadActivity *thread)
{
  const StkRecordingInfo *recording = activity->capture->recording;

  if (thread->counters != NULL)
    return !thread->stall.asleep;
  /* Pausing a thread for a sample wakes it too. */
  return thread->clock != NULL && thread->clock->voluntary_switches > SWITCHES_BY_SAMPLER
         && !recording->blocking && !recording->native;
}

/* The time in which an idle framework sends heartbeats and reads its timers: it runs none of the
 * user's code beyond that which started it. */
static double
weigh_housekeeping (const StkActivity *activity, const StkThreadActivity *thread)
{
  StkStackClass usual = activity->classes[thread->usual];
  double held_up = thread->states[STK_STATE_QUEUED] + thread->states[STK_STATE_GIL];

  if (usual.wait != STK_MEANING_IDLE || thread->cores < 0 || thread->cores >= STK_QUIET_CORES
      || thread->resting + held_up < MOSTLY_IDLE * thread->total)
    return 0;
  for (guint i = 0; i < thread->stacks->len; i++)
    if (activity->classes[stk_activity_stack (thread, i).node].own_frame != usual.own_frame)
      return 0;
  return thread->total - thread->resting;
}

gboolean
stk_only_waited (const StkActivity *activity, const StkProcessActivity *process)
{
  const StkRecordedProcess *recorded = process->recorded;
  double busy = 0, cpu_seconds = 0;

  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (!process->sees_waits
          || (thread->working
              && stk_activity_classify_usual (activity, thread).wait != STK_MEANING_IDLE)
          || thread->resting > 0)
        busy += thread->total - thread->resting - weigh_housekeeping (activity, thread);
    }
  if (process->sees_waits)
    return busy < BUSY_SHARE * process->ticks;

  /* py-spy takes a thread that it has just paused for a running one. */
  for (guint i = 0; i < recorded->clocks->len; i++)
    cpu_seconds += g_array_index (recorded->clocks, StkThreadClock, i).cpu_seconds;
  return busy < BUSY_SHARE * process->ticks
         || (recorded->clocks->len > 0 && cpu_seconds >= 0
             && cpu_seconds < BUSY_SHARE * recorded->seconds);
}

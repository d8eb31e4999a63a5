#include "findings/rules/waits.h"

/* Waiting for a core stretches a little housekeeping to several times its CPU time. */
#define MOSTLY_IDLE 0.8

StkPeerWait
stk_rate_peer_wait (StkReading reading)
{
  if (stk_reading_meets_peers (reading))
    return STK_PEER_WAIT_COLLECTIVE;
  if (reading.context != STK_MEANING_NONE && reading.context != STK_MEANING_IMPORT)
    return STK_PEER_WAIT_NO;
  if (reading.leaf == STK_MEANING_EXCHANGE && reading.own)
    return STK_PEER_WAIT_HANDOVER;

  switch (reading.wait)
    {
    case STK_MEANING_QUEUE:
    case STK_MEANING_PUT:
    case STK_MEANING_LOCK:
    case STK_MEANING_POLL:
      /* Without a frame for it, only the kernel said so. */
      return reading.leaf >= STK_MEANING_IDLE ? STK_PEER_WAIT_HANDOVER : STK_PEER_WAIT_SOCKET;
    case STK_MEANING_NETWORK:
      return STK_PEER_WAIT_SOCKET;
    case STK_MEANING_BLOCKED:
      return STK_PEER_WAIT_BLOCKED;
    case STK_MEANING_SLEEP:
      return STK_PEER_WAIT_SLEEP;
    case STK_MEANING_NONE:
      return reading.own ? STK_PEER_WAIT_POSSIBLE : STK_PEER_WAIT_NO;
    default:
      return STK_PEER_WAIT_NO;
    }
}

gboolean
stk_was_woken (const StkSurvey *survey, const StkSurveyThread *thread)
{
  const StkRecordingFacts *recording = survey->evidence->recording;

  /* Pausing a thread for a sample wakes it too. */
  return thread->facts != NULL && thread->facts->voluntary_switches > 2 && !recording->blocking
         && !recording->native;
}

/* The time in which an idle framework sends heartbeats and reads its timers: it runs none of the
 * user's code beyond that which started it. */
static double
weigh_housekeeping (const StkSurvey *survey, const StkSurveyThread *thread)
{
  StkReading usual = survey->readings[thread->usual];

  if (usual.wait != STK_MEANING_IDLE || thread->cores < 0 || thread->cores >= STK_QUIET_CORES
      || thread->resting < MOSTLY_IDLE * thread->total)
    return 0;
  for (guint i = 0; i < thread->stacks->len; i++)
    if (survey->readings[stk_survey_stack (thread, i).node].site != usual.site)
      return 0;
  return thread->total - thread->resting;
}

gboolean
stk_only_waited (const StkSurvey *survey, const StkSurveyProcess *process)
{
  const StkFacts *facts = process->subject->facts;
  double busy = 0, cpu_seconds = 0;

  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkSurveyThread *thread = g_ptr_array_index (process->threads, i);

      if (!process->sees_waits
          || (thread->working
              && stk_survey_read (survey, thread, thread->usual).wait != STK_MEANING_IDLE)
          || thread->resting > 0)
        busy += thread->total - thread->resting - weigh_housekeeping (survey, thread);
    }
  if (process->sees_waits)
    return busy < 0.02 * process->ticks;

  /* py-spy takes a thread that it has just paused for a running one. */
  for (guint i = 0; i < facts->threads->len; i++)
    cpu_seconds += g_array_index (facts->threads, StkThreadFacts, i).cpu_seconds;
  return busy < 0.02 * process->ticks
         || (facts->threads->len > 0 && cpu_seconds >= 0 && cpu_seconds < 0.02 * facts->seconds);
}

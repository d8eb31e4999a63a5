#include "findings/rules/waits.h"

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

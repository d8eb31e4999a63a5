/* What a waiting thread waits for. */
#pragma once

#include "analysis/activity/activity.h"

/* How likely a stack is to be a wait for peers. */
typedef enum
{
  STK_PEER_WAIT_NO,
  STK_PEER_WAIT_SLEEP,    /* it may poll for them */
  STK_PEER_WAIT_POSSIBLE, /* the user's own line: a spinning MPI call, or nothing is known */
  STK_PEER_WAIT_BLOCKED,
  STK_PEER_WAIT_SOCKET,
  STK_PEER_WAIT_HANDOVER,
  STK_PEER_WAIT_COLLECTIVE,
} StkPeerWait;

StkPeerWait stk_rate_peer_wait (StkStackClass stack_class);

/* Whether the kernel saw the thread wake up during the recording. */
gboolean stk_was_woken (const StkActivity *activity, const StkThreadActivity *thread);
/* Whether the process did no work, and waited for no service. */
gboolean stk_only_waited (const StkActivity *activity, const StkProcessActivity *process);

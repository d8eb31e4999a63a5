#include "analysis/classify/status-class.h"

/* To the kernel, a lock, a condition and a queue are all the same. Only the call tells them apart.
 */
static StkMeaning
find_lock_meaning (const StkStatus *status, StkMeaning call)
{
  if (call >= STK_MEANING_IDLE)
    return call;
  if (status->wait.flags & STK_WAIT_JOIN)
    return STK_MEANING_JOIN;
  return status->wait.holder != 0 ? STK_MEANING_LOCK : STK_MEANING_BLOCKED;
}

static StkMeaning
find_wait_meaning (const StkStatus *status, StkMeaning call)
{
  gboolean writes = (status->wait.flags & STK_WAIT_WRITING) != 0;

  if (call == STK_MEANING_DATABASE)
    return call;
  switch (status->wait.kind)
    {
    case STK_WAIT_SOCKET:
      /* A pair of sockets without an address is a pipe. */
      if (status->wait.flags & STK_WAIT_OUTSIDE)
        return STK_MEANING_NETWORK;
      return writes ? STK_MEANING_PUT : STK_MEANING_QUEUE;
    case STK_WAIT_PIPE:
      return writes ? STK_MEANING_PUT : STK_MEANING_QUEUE;
    case STK_WAIT_FILE:
      return STK_MEANING_DISK;
    case STK_WAIT_FILE_LOCK:
      return STK_MEANING_LOCK;
    case STK_WAIT_LOCK:
      return find_lock_meaning (status, call);
    case STK_WAIT_CHILD:
      return STK_MEANING_SUBPROCESS;
    case STK_WAIT_SLEEP:
      return STK_MEANING_SLEEP;
    case STK_WAIT_POLL:
      return call == STK_MEANING_IDLE ? call : STK_MEANING_POLL;
    default:
      return STK_MEANING_BLOCKED;
    }
}

StkStatusClass
stk_status_classify (const StkStatus *status, GHashTable *pids)
{
  StkStatusClass self = { status->state, stk_call_meaning (status->call) };
  guint n_pids = stk_wait_count_pids (&status->wait);

  self.wait = find_wait_meaning (status, self.call);
  self.holds_gil = (status->flags & STK_SAMPLE_HOLDS_GIL) != 0;
  self.listens = (status->wait.flags & STK_WAIT_LISTENING) != 0;
  self.accepted = (status->wait.flags & (STK_WAIT_ACCEPTED | STK_WAIT_WRITING))
                  == STK_WAIT_ACCEPTED;
  self.foreign = n_pids > 0;
  for (guint i = 0; i < n_pids; i++)
    self.foreign &= !g_hash_table_contains (pids, GINT_TO_POINTER (status->wait.pids[i]));
  /* To read what a child prints is to wait for that program, not for work. */
  if (self.wait == STK_MEANING_QUEUE && self.foreign
      && (status->wait.flags & STK_WAIT_PEER_IS_CHILD))
    self.wait = STK_MEANING_SUBPROCESS;
  return self;
}

static StkStackClass
add_blocked (StkStackClass stack, StkStatusClass status)
{
  stack.foreign = status.foreign;
  if (stk_stack_class_meets_peers (stack) || stack.wait == STK_MEANING_LOADER || stack.in_debugger)
    return stack;
  if (status.listens
      || (status.accepted && !stack.own && !stack.in_task && stack.own_frame == STK_NONE))
    stack.wait = STK_MEANING_IDLE;
  else if (stack.wait == STK_MEANING_NONE || stack.wait == STK_MEANING_POLL)
    stack.wait = status.wait;

  /* Whatever a loader that has workers is blocked on, it is their doing. */
  if (stack.context == STK_MEANING_LOADER && !stack.in_worker && !stack.own)
    stack.wait = STK_MEANING_LOADER;
  if (stack.in_acquire && (stack.wait == STK_MEANING_SLEEP || stack.wait == STK_MEANING_BLOCKED))
    stack.wait = STK_MEANING_LOCK;
  return stack;
}

static StkStackClass
add_runnable (StkStackClass stack, StkStatusClass status)
{
  /* A thread that has been woken is still at its wait until it gets a core and the GIL. */
  gboolean may_be_waking = status.state == STK_STATE_GIL
                           || (status.state == STK_STATE_QUEUED && !status.holds_gil);

  stack.computes = status.holds_gil && status.call == STK_MEANING_NONE;
  stack.native = !status.holds_gil && status.state != STK_STATE_GIL;
  if (!may_be_waking && !stack.in_background && stack.wait != STK_MEANING_LOADER)
    stack.wait = STK_MEANING_NONE;
  else if (may_be_waking && stack.wait == STK_MEANING_NONE && status.call == STK_MEANING_SLEEP)
    stack.wait = STK_MEANING_SLEEP;
  /* A backward pass waits for peers by blocking. */
  if (stack.context == STK_MEANING_SYNC)
    stack.context = STK_MEANING_NONE;
  return stack;
}

StkStackClass
stk_stack_class_add_status (StkStackClass stack, StkStatusClass status)
{
  if (status.state == STK_STATE_UNKNOWN)
    return stack;
  stack = stk_state_is_blocked (status.state) ? add_blocked (stack, status)
                                              : add_runnable (stack, status);

  /* These calls have no frame, and most of them spin. Python's own code cannot. */
  if ((status.call == STK_MEANING_COLLECTIVE || status.call == STK_MEANING_DEVICE)
      && !status.holds_gil
      && (stack.context == STK_MEANING_NONE || stack.context == STK_MEANING_SYNC))
    stack.context = status.call;
  else if (status.call == STK_MEANING_EXCHANGE && !status.holds_gil
           && stack.leaf == STK_MEANING_NONE && !status.foreign)
    stack.leaf = STK_MEANING_EXCHANGE;
  return stack;
}

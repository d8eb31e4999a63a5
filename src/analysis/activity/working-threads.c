/* Tells working threads from parked ones, and picks the one that stands for its process. */
#include "analysis/activity/activity.h"

typedef enum
{
  RESTING, /* waits for work */
  QUIET,   /* stays in one place: a heartbeat, or a thread that is stuck */
  ACTIVE,
} Liveliness;

static gboolean
waits_for_service (StkMeaning wait)
{
  return wait == STK_MEANING_NETWORK || wait == STK_MEANING_DATABASE || wait == STK_MEANING_DISK;
}

/* A thread that a library started, and in which it only sleeps and looks for something to do. */
static gboolean
polls_for_library (const StkActivity *activity, const StkThreadActivity *thread)
{
  StkStackClass usual = stk_activity_classify_usual (activity, thread);

  for (guint i = 0; i < thread->stacks->len; i++)
    if (activity->classes[stk_activity_stack (thread, i).node].own_frame != STK_NONE)
      return FALSE;
  return usual.in_thread && thread->cores >= 0 && thread->cores < STK_QUIET_CORES
         && thread->meeting == 0 && !waits_for_service (usual.wait);
}

static Liveliness
find_liveliness (const StkActivity *activity, const StkThreadActivity *thread)
{
  const StkProcessActivity *process = thread->process;
  StkStackClass usual = stk_activity_classify_usual (activity, thread);

  if (!process->sees_waits)
    return thread->total - thread->resting >= 0.02 * process->ticks ? ACTIVE : RESTING;
  if (thread->resting >= 0.98 * thread->total)
    return thread->main && usual.wait == STK_MEANING_QUEUE ? QUIET : RESTING;
  if (polls_for_library (activity, thread))
    return RESTING;
  if (thread->contends || thread->cores >= STK_QUIET_CORES || thread->meeting > 0)
    return ACTIVE;
  if (usual.wait == STK_MEANING_IDLE && thread->steady >= 0.98 * thread->total)
    return RESTING;
  if (thread->steady < 0.95 * thread->total || thread->total < 0.5 * process->ticks)
    return ACTIVE;
  return waits_for_service (usual.wait) && usual.own_frame != STK_NONE ? ACTIVE : QUIET;
}

/* How much of the process's job the thread does. */
static double
get_effort (const StkThreadActivity *thread)
{
  double busy = thread->cores >= 0 ? (thread->cores + thread->queued) * thread->process->ticks
                                   : thread->total - thread->waiting;

  return 4 * thread->meeting + busy;
}

static StkThreadActivity *
find_main (const StkActivity *activity, const StkProcessActivity *process)
{
  StkThreadActivity *first = NULL;

  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (thread->main)
        return thread;
      if (!activity->classes[thread->usual].in_thread
          && (first == NULL || thread->total > first->total))
        first = thread;
    }
  if (first != NULL)
    first->main = TRUE;
  return first;
}

void
stk_activity_find_working (const StkActivity *self, StkProcessActivity *process)
{
  StkThreadActivity *first = find_main (self, process);
  Liveliness of_first = first != NULL ? find_liveliness (self, first) : RESTING;
  Liveliness most = RESTING;

  for (guint i = 0; i < process->threads->len; i++)
    most = MAX (most, find_liveliness (self, g_ptr_array_index (process->threads, i)));

  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      thread->working = find_liveliness (self, thread) == most && (most > RESTING || first == NULL);
      if (thread->working
          && (process->lead == NULL || get_effort (thread) > get_effort (process->lead)))
        process->lead = thread;
    }

  /* The main thread leads, unless it only looks on while another does the job. */
  if (first == NULL || (of_first == RESTING && most > RESTING))
    return;
  if (process->lead == NULL
      || (process->lead->meeting <= first->meeting
          && (of_first == most || get_effort (process->lead) < 0.2 * process->ticks)))
    process->lead = first;
  first->working |= process->lead == first;
}

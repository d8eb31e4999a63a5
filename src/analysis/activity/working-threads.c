/* Tells working threads from parked ones, and picks the one that stands for its process. */
#include "analysis/activity/activity.h"

/* A thread that rests for this much of its time does no more than housekeeping in the remainder. */
#define RESTING_SHARE 0.98
/* A heartbeat is seen outside its sleep for a moment at each beat. */
#define ONE_PLACE_SHARE 0.95
/* A thread that waits for peers or batches runs the training loop, however little it computes. */
#define STEP_WEIGHT 4
/* A thread takes the lead from a main thread that waits only if it is at least this busy. */
#define LEADING_SHARE 0.2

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
         && thread->in_step == 0 && !waits_for_service (usual.wait);
}

static Liveliness
find_liveliness (const StkActivity *activity, const StkThreadActivity *thread)
{
  const StkProcessActivity *process = thread->process;
  StkStackClass usual = stk_activity_classify_usual (activity, thread);

  if (!process->sees_waits)
    return thread->total - thread->resting >= (1 - RESTING_SHARE) * process->ticks ? ACTIVE
                                                                                   : RESTING;
  if (thread->resting >= RESTING_SHARE * thread->total)
    return thread->main && usual.wait == STK_MEANING_QUEUE ? QUIET : RESTING;
  if (polls_for_library (activity, thread))
    return RESTING;
  if (thread->contends || thread->cores >= STK_QUIET_CORES || thread->in_step > 0)
    return ACTIVE;
  if (usual.wait == STK_MEANING_IDLE && thread->steady >= RESTING_SHARE * thread->total)
    return RESTING;
  if (thread->steady < ONE_PLACE_SHARE * thread->total || 2 * thread->total < process->ticks)
    return ACTIVE;
  return (waits_for_service (usual.wait) || usual.in_connection_pool) && usual.own_frame != STK_NONE
             ? ACTIVE
             : QUIET;
}

/* How much of the process's job the thread does. */
static double
get_effort (const StkThreadActivity *thread)
{
  double busy = thread->cores >= 0 ? (thread->cores + thread->queued) * thread->process->ticks
                                   : thread->total - thread->waiting;

  return STEP_WEIGHT * thread->in_step + busy;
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
      || (process->lead->in_step <= first->in_step
          && (of_first == most || get_effort (process->lead) < LEADING_SHARE * process->ticks)))
    process->lead = first;
  first->working |= process->lead == first;
}

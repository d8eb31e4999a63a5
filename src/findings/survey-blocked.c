/* Finds waits that have no frame. time.sleep(), lock.acquire() and sock.recv() are C calls, so
 * their caller looks busy, and only the thread's CPU time tells that it was not. */
#include "findings/survey.h"

#include <math.h>

/* The share of a thread's time by which the kernel's figures and the samples may disagree. */
#define TOLERANCE 0.12

static void
read_clocks (StkSurveyThread *thread)
{
  double seconds = thread->process->subject->facts->seconds;

  thread->cores = -1;
  if (thread->facts == NULL || thread->facts->cpu_seconds < 0 || seconds <= 0)
    return;
  thread->cores = thread->facts->cpu_seconds / seconds;
  thread->queued = MAX (thread->facts->runqueue_seconds, 0) / seconds;
}

/* Threads that the kernel's figures cannot be matched with share the CPU time that is left over. If
 * that is next to none, they all waited. */
static void
share_out_clocks (StkSurveyProcess *process)
{
  const StkFacts *facts = process->subject->facts;
  double left = 0;

  if (facts->threads->len == 0 || facts->seconds <= 0)
    return;
  for (guint i = 0; i < facts->threads->len; i++)
    left += MAX (g_array_index (facts->threads, StkThreadFacts, i).cpu_seconds, 0) / facts->seconds;
  for (guint i = 0; i < process->threads->len; i++)
    left -= MAX (((StkSurveyThread *) process->threads->pdata[i])->cores, 0);

  for (guint i = 0; left < STK_QUIET_CORES && i < process->threads->len; i++)
    {
      StkSurveyThread *thread = g_ptr_array_index (process->threads, i);

      /* One that came and went may have taken its CPU time with it. */
      if (thread->cores < 0 && thread->total >= 0.9 * process->ticks)
        thread->cores = 0;
    }
}

double
stk_survey_unexplained (const StkSurveyThread *thread)
{
  const StkSurveyProcess *process = thread->process;
  double awake = process->sees_waits ? (thread->total - thread->waiting) / process->ticks : 1;

  return MAX (awake - thread->cores - thread->queued, 0);
}

/* The heaviest stacks that look busy, heaviest first; unused places have no weight. */
static void
find_candidates (const StkSurvey *survey, const StkSurveyThread *thread, StkStack *candidates)
{
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = stk_survey_stack (thread, i);

      if (stack.weight < 0.04 * thread->total
          || !stk_reading_looks_busy (survey->readings[stack.node]))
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
is_in_loop (const StkSurvey *survey, const StkStack *candidates, guint index)
{
  for (guint j = 0; j < STK_MOST_BLOCKED && candidates[index].weight > 0; j++)
    if (candidates[j].weight > 0
        && stk_survey_frame (survey, candidates[j].node)
               != stk_survey_frame (survey, candidates[index].node)
        && stk_survey_function (survey, candidates[j].node)
               == stk_survey_function (survey, candidates[index].node))
      return TRUE;
  return FALSE;
}

/* A wait sits on one line, while work spreads out: take the fewest heavy stacks that add up to the
 * missing time. */
static void
choose_blocked (const StkSurvey *survey, StkSurveyThread *thread, double missing)
{
  StkStack candidates[STK_MOST_BLOCKED] = { 0 };
  double least_error = MIN (missing, (TOLERANCE + 0.2 * missing / thread->total) * thread->total);
  guint best = 0;

  find_candidates (survey, thread, candidates);
  for (guint subset = 1; subset < 1U << STK_MOST_BLOCKED; subset++)
    {
      double sum = 0, penalty = 0;

      for (guint j = 0; j < STK_MOST_BLOCKED; j++)
        if (subset & 1U << j)
          {
            sum += candidates[j].weight;
            penalty += (is_in_loop (survey, candidates, j) ? 0.06 : 0.02) * thread->total;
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
ask_kernel (StkSurveyThread *thread, double missing)
{
  gboolean one_place = (thread->steady >= 0.9 * thread->total
                        && thread->waiting < 0.1 * thread->total)
                       || (thread->n_blocked == 1 && thread->waiting < 0.15 * missing);

  if (thread->facts == NULL || !one_place)
    return;
  thread->kernel_wait = g_strcmp0 (thread->facts->state, "D") == 0
                            ? STK_MEANING_DISK
                            : stk_wchan_meaning (thread->facts->wchan);
}

void
stk_survey_find_blocked (const StkSurvey *self, StkSurveyProcess *process)
{
  for (guint i = 0; i < process->threads->len; i++)
    read_clocks (g_ptr_array_index (process->threads, i));
  share_out_clocks (process);
  stk_survey_find_contenders (process);

  for (guint i = 0; process->sees_waits && i < process->threads->len; i++)
    {
      StkSurveyThread *thread = g_ptr_array_index (process->threads, i);
      double missing = stk_survey_unexplained (thread) * process->ticks;

      if (thread->cores >= 0 && !thread->contends && missing >= 0.08 * thread->total)
        {
          thread->all_blocked = missing >= 0.95 * (thread->total - thread->waiting);
          /* A thread that has been woken is still on its line until it gets a core. */
          choose_blocked (self, thread, missing * (1 + thread->queued));
        }
      ask_kernel (thread, missing);
    }
}

StkReading
stk_survey_read (const StkSurvey *self, const StkSurveyThread *thread, guint32 node)
{
  StkReading reading = self->readings[node];
  gboolean blocked = thread->all_blocked;

  for (guint i = 0; i < thread->n_blocked; i++)
    blocked |= thread->blocked[i] == node;
  if (blocked && stk_reading_looks_busy (reading))
    reading.wait = thread->kernel_wait != STK_MEANING_NONE ? thread->kernel_wait
                                                           : STK_MEANING_BLOCKED;
  return reading;
}

gboolean
stk_survey_used_cpu (const StkSurveyProcess *process)
{
  const StkFacts *facts = process->subject->facts;
  double cpu_seconds = 0;

  for (guint i = 0; i < facts->threads->len; i++)
    cpu_seconds += MAX (g_array_index (facts->threads, StkThreadFacts, i).cpu_seconds, 0);
  return facts->seconds > 0 && cpu_seconds >= STK_QUIET_CORES * facts->seconds;
}

/* Finds threads that take turns with the GIL. Stacks do not show it; their clocks do. */
#include "findings/survey.h"

/* A thread that waits for the GIL asks for it every 5 ms. */
#define FEWEST_GIL_SWITCHES_A_SECOND 15
#define LONGEST_GIL_SLEEP 0.008

static gboolean
may_contend (const StkSurveyThread *thread, double most_cores)
{
  gint64 switches = thread->cores > 0 ? thread->facts->voluntary_switches : 0;
  double seconds = thread->process->subject->facts->seconds;

  return thread->cores >= 0.25 * most_cores
         && (switches < 0
             || (double) switches
                    >= FEWEST_GIL_SWITCHES_A_SECOND * seconds * stk_survey_unexplained (thread))
         && thread->total - thread->waiting >= 0.1 * thread->total;
}

static gboolean
gil_is_held (const StkDump *dump)
{
  for (guint i = 0; dump != NULL && i < dump->threads->len; i++)
    if (g_array_index (dump->threads, StkDumpThread, i).owns_gil)
      return TRUE;
  return FALSE;
}

/* Sums over threads, as shares of the recording. */
typedef struct
{
  double cores;
  double queued;
  double unexplained;
  double switches; /* a second; negative when unknown */
} Turns;

/* Contenders fill one core between them, and for the rest neither run nor wait for a core. */
static gboolean
is_contest (const StkSubject *subject, Turns turns, guint n_threads)
{
  if (n_threads < 2 || turns.cores > 1.25)
    return FALSE;
  if (turns.cores >= 0.75 && turns.unexplained >= 0.4)
    return TRUE;

  /* On a crowded machine they wait for a core too. Then only their short sleeps tell. */
  if (turns.cores + turns.queued < 0.9 || !gil_is_held (subject->dump)
      || (subject->start_dump != NULL && !gil_is_held (subject->start_dump)))
    return FALSE;
  if (turns.switches < 0)
    return turns.cores >= 0.4 && turns.unexplained >= 0.4;
  return turns.switches >= FEWEST_GIL_SWITCHES_A_SECOND * n_threads
         && turns.unexplained <= LONGEST_GIL_SLEEP * turns.switches;
}

void
stk_survey_find_contenders (StkSurveyProcess *process)
{
  g_autoptr (GPtrArray) contenders = g_ptr_array_new ();
  double most_cores = 0.001;
  Turns turns = { 0 };

  for (guint i = 0; i < process->threads->len; i++)
    most_cores = MAX (most_cores, ((StkSurveyThread *) process->threads->pdata[i])->cores);
  for (guint i = 0; i < process->threads->len; i++)
    {
      StkSurveyThread *thread = g_ptr_array_index (process->threads, i);

      if (!may_contend (thread, most_cores))
        continue;
      g_ptr_array_add (contenders, thread);
      turns.cores += thread->cores;
      turns.queued += thread->queued;
      turns.unexplained += stk_survey_unexplained (thread);
      turns.switches += (double) thread->facts->voluntary_switches
                        / process->subject->facts->seconds;
    }

  if (is_contest (process->subject, turns, contenders->len))
    for (guint i = 0; i < contenders->len; i++)
      ((StkSurveyThread *) contenders->pdata[i])->contends = TRUE;
}

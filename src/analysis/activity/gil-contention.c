/* Finds threads that take turns with the GIL. Stacks do not show it; their clocks do. */
#include "analysis/activity/activity.h"

/* A thread that waits for the GIL asks for it every 5 ms. */
#define FEWEST_GIL_SWITCHES_A_SECOND 15
#define LONGEST_GIL_SLEEP 0.008
/* The GIL is shared out unevenly, but a contender gets this much of what the busiest gets. */
#define FAIR_PART 0.25
/* A thread whose frames say that it waits for the rest of its time is no contender. */
#define LEAST_AWAKE 0.1
/* Contenders use about one core between them, or are ready for one if the machine is crowded. */
#define MOST_CORES 1.25
#define LEAST_CORES 0.75
#define LEAST_READY 0.9
#define LEAST_CROWDED_CORES 0.4
/* On average, this many of them neither run nor wait for anything that shows. */
#define LEAST_UNEXPLAINED 0.4

static gboolean
may_contend (const StkThreadActivity *thread, double most_cores)
{
  gint64 switches = thread->cores > 0 ? thread->clock->voluntary_switches : 0;
  double seconds = thread->process->recorded->seconds;

  return thread->cores >= FAIR_PART * most_cores
         && (switches < 0
             || (double) switches
                    >= FEWEST_GIL_SWITCHES_A_SECOND * seconds * stk_activity_unexplained (thread))
         && thread->total - thread->waiting >= LEAST_AWAKE * thread->total;
}

static gboolean
gil_is_held (const StkDump *dump)
{
  for (guint i = 0; dump != NULL && i < dump->threads->len; i++)
    if (g_array_index (dump->threads, StkDumpThread, i).owns_gil)
      return TRUE;
  return FALSE;
}

/* Sums over threads. Times are shares of the recording. */
typedef struct
{
  double cores;
  double queued;
  double unexplained;
  double switches; /* a second; negative when unknown */
  guint in_lock;   /* at the end. To the kernel, the GIL is a lock like any other. */
  guint in_other_wait;
} Turns;

/* Contenders fill one core between them, and for the rest neither run nor wait for a core. */
static gboolean
is_contest (const StkRecordedProcess *process, Turns turns, guint n_threads)
{
  int n_dumps = (process->start_dump != NULL) + (process->dump != NULL);
  int n_held = gil_is_held (process->start_dump) + gil_is_held (process->dump);

  /* Native code behind a lock of the program's own takes turns too, but leaves the GIL free. */
  if (n_threads < 2 || turns.cores > MOST_CORES || (n_dumps == 2 && n_held == 0))
    return FALSE;
  if (turns.cores >= LEAST_CORES && turns.unexplained >= LEAST_UNEXPLAINED)
    return TRUE;

  /* On a crowded machine they wait for a core too, and have the clocks of threads that poll. */
  if (turns.cores + turns.queued < LEAST_READY || n_held == 0
      || turns.in_other_wait > turns.in_lock)
    return FALSE;
  /* Nobody holds the GIL while its next owner waits for a core, so one dump may find it free. */
  if (n_held < n_dumps && turns.in_lock == 0)
    return FALSE;
  if (turns.switches < 0)
    return turns.cores >= LEAST_CROWDED_CORES && turns.unexplained >= LEAST_UNEXPLAINED;
  return turns.switches >= FEWEST_GIL_SWITCHES_A_SECOND * n_threads
         && turns.unexplained <= LONGEST_GIL_SLEEP * turns.switches;
}

static void
add_turns (Turns *turns, const StkThreadActivity *thread)
{
  StkMeaning wait = stk_wchan_meaning (thread->clock->wchan);

  turns->cores += thread->cores;
  turns->queued += thread->queued;
  turns->unexplained += stk_activity_unexplained (thread);
  turns->switches += (double) thread->clock->voluntary_switches
                     / thread->process->recorded->seconds;
  turns->in_lock += wait == STK_MEANING_LOCK;
  turns->in_other_wait += wait != STK_MEANING_LOCK && wait != STK_MEANING_NONE;
}

void
stk_activity_find_contenders (StkProcessActivity *process)
{
  g_autoptr (GPtrArray) contenders = g_ptr_array_new ();
  double most_cores = G_MINDOUBLE;
  Turns turns = { 0 };

  for (guint i = 0; i < process->threads->len; i++)
    most_cores = MAX (most_cores, ((StkThreadActivity *) process->threads->pdata[i])->cores);
  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (!may_contend (thread, most_cores))
        continue;
      g_ptr_array_add (contenders, thread);
      add_turns (&turns, thread);
    }

  if (is_contest (process->recorded, turns, contenders->len))
    for (guint i = 0; i < contenders->len; i++)
      ((StkThreadActivity *) contenders->pdata[i])->contends = TRUE;
}

#include "config.h"

#include "analysis/rules/time/pickling.h"

#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>

/* Of the job's CPU time, which has to be this much of a core. */
#define LEAST_SHARE 0.4
#define LEAST_CORES 0.3
/* From this share on, the rest holds no function that is worth a finding. */
#define WHOLE_SHARE 0.75

/* A queue's or a connection's own call of the pickler. */
static gboolean
pickles (const StkActivity *activity, StkStack stack)
{
  static const char *const calls[] = { "dump", "dumps", "load", "loads", NULL };
  const char *call = stk_activity_status (activity, stack)->call;
  StkMeaning leaf = activity->classes[stack.node].leaf;

  return (leaf == STK_MEANING_QUEUE || leaf == STK_MEANING_PUT) && call != NULL
         && g_strv_contains (calls, call);
}

/* Adds the cores that the process used in all, and those for pickling. */
static void
add_cores (const StkActivity *activity, const StkProcessActivity *process, double *all,
           double *pickling, GPtrArray *threads)
{
  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);
      double before = *pickling;

      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);

          if (!stk_state_is_runnable (stk_activity_status (activity, stack)->state))
            continue;
          *all += stack.weight / process->ticks;
          *pickling += pickles (activity, stack) ? stack.weight / process->ticks : 0;
        }
      if (*pickling > before)
        g_ptr_array_add (threads, thread);
    }
}

/* The pickling runs in a library's threads, so the user's line is the one that waits for it. */
static void
locate (const StkActivity *activity, StkFinding *finding)
{
  g_autoptr (StkTally) places = stk_tally_new ();
  g_autofree char *where = NULL;

  for (guint32 i = 0; i < activity->profile->threads->len; i++)
    {
      const StkThreadActivity *thread = &activity->threads[i];

      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);
          StkStackClass stack_class = activity->classes[stack.node];

          if (stack_class.own_frame != STK_NONE && stk_stack_class_rests (stack_class))
            stk_tally_add (places, stk_activity_own_place (activity, stack.node), stack.weight);
        }
    }
  if (places->total == 0)
    return;
  stk_finding_locate (finding, activity, stk_tally_top (places).key);
  where = stk_name_frame_id (activity, stk_tally_top (places).key);
  /* Translators: %s is a function with its file and line. */
  stk_finding_say (finding, _ ("The line that waits for it is in %s."), where);
}

void
stk_find_pickling (StkActivity *activity, GPtrArray *findings)
{
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  double all = 0, pickling = 0;
  StkFinding *finding;

  for (guint32 i = 0; i < activity->n_processes; i++)
    if (activity->processes[i].usable && !activity->processes[i].explained)
      add_cores (activity, &activity->processes[i], &all, &pickling, threads);
  if (pickling < MAX (LEAST_CORES, LEAST_SHARE * all))
    return;

  finding = stk_finding_add (findings, &stk_rule_hot, STK_SEVERITY_INFO);
  finding->importance++;
  for (guint i = 0; i < threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (threads, i);

      finding->weight += pickling / all * (thread->total - thread->resting);
      thread->process->explained = pickling >= WHOLE_SHARE * all;
    }
  stk_finding_blame_threads (finding, activity, threads);
  stk_finding_say (
      finding,
      _ ("%.0f%% of the job’s CPU time goes to pickling what its processes send each other."),
      100 * pickling / all);
  locate (activity, finding);
  stk_finding_measure (finding, "share", _ ("Share of the working time"), STK_FIGURE_SHARE,
                       pickling / all);
  stk_finding_advise (
      finding,
      _ ("Send less: give large data to each worker once, with the pool’s initializer or shared memory, return small results, and use larger chunks."));
}

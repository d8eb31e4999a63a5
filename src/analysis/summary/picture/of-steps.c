#include "config.h"

#include "analysis/summary/picture/of-steps.h"

#include "analysis/naming.h"
#include "analysis/summary/like-processes.h"
#include "base/text.h"

#include <glib/gi18n.h>

#define MOST_APART 4
#define REST (STK_PICTURE_MAX_PARTS - 1)
#define LEAST_SHARE 0.02

/* Stands among the functions for the time that a loop spends in its loader. */
#define IN_LOADER (STK_NONE - 1)

typedef struct
{
  const StkAnalysis *analysis;
  guint32 function;  /* at fault */
  guint8 *inside;    /* for each node: whether its stack holds that function */
  guint8 *blamed;    /* for each process */
  GPtrArray *shares; /* for each row, a StkTally by function */
} Steps;

/* As the rules count it: a loader's time goes to the innermost function of the user's own. */
static guint8 *
find_stacks_with (const StkActivity *activity, const StkFinding *finding)
{
  const StkProfile *profile = activity->profile;
  guint8 *inside = g_new0 (guint8, profile->trie.n_nodes);

  for (guint32 node = STK_ROOT + 1; node < profile->trie.n_nodes; node++)
    if (finding->rule == &stk_rule_loader_stall)
      inside[node] = stk_activity_function (activity, stk_activity_own_frame (activity, node))
                     == finding->function_id;
    else
      inside[node] = inside[stk_profile_parent (profile, node)]
                     || stk_profile_leaf (profile, node).function == finding->function_id;
  return inside;
}

static guint32
find_part (const Steps *steps, guint32 node)
{
  const StkActivity *activity = steps->analysis->activity;
  StkStackClass stack_class = activity->classes[node];

  if (steps->inside[node] && !stk_stack_class_meets_peers (stack_class))
    return steps->function;
  if (stack_class.wait == STK_MEANING_LOADER
      || (stack_class.context == STK_MEANING_LOADER && !stack_class.own && !stack_class.in_worker))
    return IN_LOADER;
  return stk_activity_function (activity, stk_activity_title_frame (activity, node));
}

/* Each thread counts alike, however long its process was sampled. */
static void
add_thread (StkTally *shares, const Steps *steps, const StkThreadActivity *thread)
{
  for (guint i = 0; thread != NULL && i < thread->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (thread, i);

      stk_tally_add (shares, find_part (steps, stack.node), stack.weight / thread->process->ticks);
    }
}

static void
add_row (StkPicture *self, Steps *steps, const GArray *processes)
{
  const StkCapture *capture = steps->analysis->capture;
  guint32 first = g_array_index (processes, guint32, 0);
  double seconds = stk_analysis_get_step_seconds (steps->analysis,
                                                  stk_capture_process (capture, first));
  /* Translators: how long one pass through a job's main loop takes, in milliseconds. */
  char *detail = seconds > 0 && stk_capture_process (capture, first)->info->role != STK_ROLE_WORKER
                     ? g_strdup_printf (_ ("%.0f ms a step"), 1000 * seconds)
                     : NULL;
  StkTally *shares = stk_tally_new ();

  stk_picture_add_row (self, stk_name_processes (capture, processes, STK_NAME_OPENING), detail)
      ->at_fault = steps->blamed[first];
  for (guint i = 0; i < processes->len; i++)
    add_thread (shares, steps,
                steps->analysis->activity->processes[g_array_index (processes, guint32, i)].lead);
  g_ptr_array_add (steps->shares, shares);
}

/* Those that the finding speaks of, in one row. The workers of other ranks may have nothing to do.
 */
static void
add_workers (StkPicture *self, Steps *steps, const StkFinding *finding)
{
  g_autoptr (StkTally) shares = stk_tally_new ();

  for (guint i = 0; i < finding->threads->len; i++)
    {
      const StkThreadActivity *thread =
          &steps->analysis->activity->threads[g_array_index (finding->threads, guint32, i)];

      if (thread == thread->process->lead && steps->blamed[thread->process->recorded->index])
        continue;
      add_thread (shares, steps, thread);
    }
  if (shares->total <= 0)
    return;
  /* Translators: the plural is for the number of processes that wait for data. */
  stk_picture_add_row (
      self, g_strdup (ngettext ("Its loader", "Their loaders", finding->processes->len)), NULL);
  g_ptr_array_add (steps->shares, g_steal_pointer (&shares));
}

/* Where there are too many, outliers give way to the row of the usual ones. */
static void
add_rows (StkPicture *self, Steps *steps, const StkFinding *finding)
{
  const StkAnalysis *analysis = steps->analysis;
  g_autoptr (GPtrArray) rows = stk_like_processes_list (analysis, MOST_APART);
  g_autofree guint8 *groups = g_new0 (guint8, analysis->groups->len);
  guint n_wanted = 0;

  for (guint i = 0; i < finding->processes->len; i++)
    {
      guint32 process = g_array_index (finding->processes, guint32, i);

      steps->blamed[process] = TRUE;
      groups[analysis->processes[process].group] = TRUE;
    }
  for (guint i = 0; i < rows->len; i++)
    {
      const GArray *processes = g_ptr_array_index (rows, i);
      const StkProcessSummary *first = &analysis->processes[g_array_index (processes, guint32, 0)];

      if ((!groups[first->group] && first->group != 0) || first->working <= 0)
        continue;
      n_wanted++;
      if (self->rows->len < STK_PICTURE_MAX_ROWS - (first->outlier ? 2 : 0))
        add_row (self, steps, processes);
    }
  stk_picture_note_omitted (self, n_wanted);
  if (finding->rule == &stk_rule_loader_stall)
    add_workers (self, steps, finding);
}

static void
add_part (StkPicture *self, const Steps *steps, guint part, guint32 function)
{
  const StkProfile *profile = steps->analysis->capture->profile;

  /* Without this, the bar would seem to contradict the verdict, which counts only the wait. */
  if (function == IN_LOADER && self->footnote == NULL)
    self->footnote = g_strdup (
        _ ("Data loading is the wait for a batch plus the time to receive it."));
  self->parts[part] = function == IN_LOADER
                          ? g_strdup (_ ("Data loading"))
                          : stk_text_printable (stk_profile_function (profile, function)->name);
  for (guint i = 0; i < self->rows->len; i++)
    {
      const StkTally *shares = g_ptr_array_index (steps->shares, i);
      double *parts = stk_picture_row (self, i)->parts;

      parts[part] = shares->total > 0 ? stk_tally_get (shares, function) / shares->total : 0;
      parts[REST] = MAX (parts[REST] - parts[part], 0);
    }
}

static void
add_parts (StkPicture *self, const Steps *steps)
{
  g_autoptr (StkTally) all = stk_tally_new ();
  guint n_parts = 0;

  for (guint i = 0; i < self->rows->len; i++)
    {
      const StkTally *shares = g_ptr_array_index (steps->shares, i);

      stk_picture_row (self, i)->parts[REST] = 1;
      for (guint j = 0; shares->total > 0 && j < shares->n_items; j++)
        stk_tally_add (all, shares->items[j].key, shares->items[j].weight / shares->total);
    }
  stk_tally_sort (all);
  add_part (self, steps, n_parts++, steps->function);
  for (guint i = 0; i < all->n_items && n_parts < REST; i++)
    if (all->items[i].key != steps->function && all->items[i].weight >= LEAST_SHARE * all->total)
      add_part (self, steps, n_parts++, all->items[i].key);
  /* Translators: the functions that a picture does not name. */
  self->parts[REST] = g_strdup (_ ("the rest"));
}

StkPicture *
stk_picture_of_steps (const StkAnalysis *analysis, const StkFinding *finding)
{
  g_return_val_if_fail (analysis != NULL && finding != NULL, NULL);

  StkPicture *self = stk_picture_new (STK_PICTURE_STEPS, _ ("Where Each Process Spends Its Time"));
  g_autofree guint8 *inside = find_stacks_with (analysis->activity, finding);
  g_autofree guint8 *blamed = g_new0 (guint8, analysis->capture->processes->len);
  g_autoptr (GPtrArray) shares = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_tally_free);
  Steps steps = { analysis, finding->function_id, inside, blamed, shares };

  if (finding->function_id == STK_NONE)
    return self;
  add_rows (self, &steps, finding);
  add_parts (self, &steps);
  return self;
}

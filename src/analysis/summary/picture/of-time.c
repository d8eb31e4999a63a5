#include "config.h"

#include "analysis/summary/picture/of-time.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/rule.h"
#include "base/text.h"

#include <glib/gi18n.h>

#define LEAST_SHARE 0.005
#define MOST_CURVES 3
#define CURVE_POINTS 120

static void
name_states (StkPicture *self)
{
  for (guint i = 0; i < self->rows->len; i++)
    for (StkState state = STK_STATE_UNKNOWN + 1; state < STK_N_STATES; state++)
      if (stk_picture_row (self, i)->parts[state] >= LEAST_SHARE && self->parts[state] == NULL)
        self->parts[state] = g_strdup (stk_state_get_label (state));
}

/* Marks the groups of peers that the finding is about; all if it is about none. */
static guint8 *
find_groups (const StkAnalysis *analysis, const StkFinding *finding)
{
  guint8 *groups = g_new0 (guint8, analysis->groups->len);
  guint n_threads = finding != NULL ? finding->threads->len : 0;

  for (guint i = 0; n_threads == 0 && i < analysis->groups->len; i++)
    groups[i] = TRUE;
  for (guint i = 0; i < n_threads; i++)
    {
      const StkThread *thread = stk_profile_thread (analysis->capture->profile,
                                                    g_array_index (finding->threads, guint32, i));

      groups[analysis->processes[thread->process].group] = TRUE;
    }
  return groups;
}

/* As the rules count working time: without waits for work, unless there is nothing else. */
static GArray *
list_working_stacks (const StkAnalysis *analysis, const StkFinding *finding, gboolean with_idle)
{
  const StkActivity *activity = analysis->activity;
  g_autofree guint8 *groups = find_groups (analysis, finding);
  GArray *stacks = g_array_new (FALSE, FALSE, sizeof (StkStack));

  for (guint32 id = 0; id < activity->profile->threads->len; id++)
    {
      const StkThreadActivity *thread = &activity->threads[id];

      if (analysis->thread_classes[id] != STK_THREAD_WORKING
          || !groups[analysis->processes[thread->process->recorded->index].group])
        continue;
      for (guint i = 0; i < thread->stacks->len; i++)
        {
          StkStack stack = stk_activity_stack (thread, i);

          if (with_idle || stk_activity_classify (activity, thread, stack).wait != STK_MEANING_IDLE)
            g_array_append_val (stacks, stack);
        }
    }
  return stacks;
}

/* Time in a collective or a loader is not that of the user's function that called it. */
static guint32
get_own_function (const StkActivity *activity, StkStack stack)
{
  StkStackClass stack_class = activity->classes[stack.node];
  gboolean meets = stk_stack_class_meets_peers (stack_class)
                   || stack_class.context == STK_MEANING_LOADER;

  return stk_activity_function (activity, meets ? stk_activity_title_frame (activity, stack.node)
                                                : stk_activity_own_frame (activity, stack.node));
}

static void
add_function (StkPicture *self, const StkActivity *activity, const GArray *stacks,
              StkTallyItem function, double total)
{
  g_autofree char *name = stk_text_printable (
      stk_function_get_label (stk_profile_function (activity->profile, function.key)));
  StkPictureRow *row = stk_picture_add_row (
      self, g_strdup_printf ("`%s`", name),
      g_strdup_printf (_ ("%.0f%%"), 100 * function.weight / total));

  row->function = function.key;
  for (guint i = 0; i < stacks->len; i++)
    {
      StkStack stack = g_array_index (stacks, StkStack, i);

      if (get_own_function (activity, stack) == function.key)
        row->parts[stk_activity_status (activity, stack)->state] += stack.weight / total;
    }
}

StkPicture *
stk_picture_of_functions (const StkAnalysis *analysis, const StkFinding *finding)
{
  g_return_val_if_fail (analysis != NULL, NULL);

  StkPicture *self = stk_picture_new (STK_PICTURE_STATES, _ ("Where the Time Goes"));
  g_autoptr (GArray) stacks = list_working_stacks (
      analysis, finding, finding != NULL && finding->rule == &stk_rule_idle);
  g_autoptr (StkTally) functions = stk_tally_new ();

  for (guint i = 0; i < stacks->len; i++)
    stk_tally_add (functions,
                   get_own_function (analysis->activity, g_array_index (stacks, StkStack, i)),
                   g_array_index (stacks, StkStack, i).weight);
  stk_tally_sort (functions);
  for (guint i = 0; i < MIN (functions->n_items, STK_PICTURE_MAX_ROWS)
                    && functions->items[i].weight > LEAST_SHARE * functions->total;
       i++)
    {
      add_function (self, analysis->activity, stacks, functions->items[i], functions->total);
      stk_picture_row (self, i)->at_fault = finding != NULL
                                            && finding->severity == STK_SEVERITY_PROBLEM
                                            && finding->function_id == functions->items[i].key;
    }
  name_states (self);
  return self;
}

static GPtrArray *
list_traced_threads (const StkActivity *activity, const StkFinding *finding)
{
  GPtrArray *threads = g_ptr_array_new ();
  const GArray *ids = finding->threads->len > 0 ? finding->threads : finding->processes;

  for (guint i = 0; i < ids->len; i++)
    {
      guint32 id = g_array_index (ids, guint32, i);
      StkThreadActivity *thread = ids == finding->threads ? &activity->threads[id]
                                                          : activity->processes[id].lead;

      if (thread != NULL && thread->traced && thread->total > 0)
        g_ptr_array_add (threads, thread);
    }
  return threads;
}

StkPicture *
stk_picture_of_threads (const StkAnalysis *analysis, const StkFinding *finding)
{
  g_return_val_if_fail (analysis != NULL && finding != NULL, NULL);

  /* The finding on garbage counts only the time on a core, and so must its picture. */
  gboolean on_core = finding->rule == &stk_rule_gc;
  StkPicture *self = stk_picture_new (STK_PICTURE_STATES, on_core ? _ ("Where the CPU Time Goes")
                                                                  : _ ("What Each Thread Does"));
  g_autoptr (GPtrArray) threads = list_traced_threads (analysis->activity, finding);

  for (guint i = 0; i < MIN (threads->len, STK_PICTURE_MAX_ROWS); i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (threads, i);
      StkPictureRow *row = stk_picture_add_row (
          self, stk_name_thread (analysis->activity, thread, STK_NAME_OPENING), NULL);
      double total = 0;

      for (StkState state = 0; state < STK_N_STATES; state++)
        {
          if (!on_core || state == STK_STATE_RUNNING || state == STK_STATE_GC)
            row->parts[state] = thread->states[state];
          total += row->parts[state];
        }
      for (StkState state = 0; total > 0 && state < STK_N_STATES; state++)
        row->parts[state] /= total;
    }
  stk_picture_note_omitted (self, threads->len);
  name_states (self);
  return self;
}

static guint64
get_memory (const StkCounters *counters, guint point)
{
  return stk_counters_point (counters, point)->values[STK_COUNTER_RESIDENT];
}

/* From its least to its most, since growth is the point. The detail gives the scale. */
static void
add_curve (StkPicture *self, const StkActivity *activity, const StkProcessActivity *process)
{
  const StkCounters *counters = process->recorded->counters;
  guint last = counters->points->len - 1;
  double start = stk_counters_point (counters, 0)->time;
  double seconds = stk_counters_point (counters, last)->time - start;
  g_autofree char *before = g_format_size (get_memory (counters, 0));
  g_autofree char *after = g_format_size (get_memory (counters, last));
  StkPictureRow *row = stk_picture_add_row (
      self, stk_name_activity (activity, process, STK_NAME_OPENING),
      /* Translators: two amounts of memory, and a time in seconds. */
      g_strdup_printf (_ ("From %s to %s in %.0f s"), before, after, seconds));
  guint64 least = G_MAXUINT64, most = 0;

  for (guint i = 0; i <= last; i++)
    {
      least = MIN (least, get_memory (counters, i));
      most = MAX (most, get_memory (counters, i));
    }
  row->curve = g_array_new (FALSE, FALSE, sizeof (double));
  for (guint i = 0, point = 0; i < CURVE_POINTS; i++)
    {
      double height;

      while (point < last
             && stk_counters_point (counters, point + 1)->time
                    <= start + seconds * (i + 0.5) / (CURVE_POINTS - 1))
        point++;
      height = (double) (get_memory (counters, point) - least) / (double) MAX (most - least, 1);
      g_array_append_val (row->curve, height);
    }
}

StkPicture *
stk_picture_of_memory (const StkAnalysis *analysis, const StkFinding *finding)
{
  g_return_val_if_fail (analysis != NULL && finding != NULL, NULL);

  StkPicture *self = stk_picture_new (STK_PICTURE_MEMORY, _ ("Memory Over Time"));

  for (guint i = 0; i < MIN (finding->processes->len, MOST_CURVES); i++)
    {
      const StkProcessActivity *process =
          &analysis->activity->processes[g_array_index (finding->processes, guint32, i)];

      if (process->recorded->counters != NULL && process->recorded->counters->points->len > 1)
        add_curve (self, analysis->activity, process);
    }
  stk_picture_note_omitted (self, finding->processes->len);
  return self;
}

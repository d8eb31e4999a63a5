#include "analysis/summary/overview.h"

#include <math.h>

#include "analysis/activity/activity-naming.h"
#include "analysis/summary/categories.h"
#include "analysis/summary/heat-map.h"
#include "base/statistics.h"

/* A process is an outlier if this share of its time lies in other categories than its peers'. */
#define OUTLIER_DISTANCE 0.2

/* A thread that a finding shows counts as working. So do all threads of a process that has no lead
 * thread, so that no process is hidden entirely. */
static void
classify_threads (StkAnalysis *self, const StkActivity *activity)
{
  self->thread_classes = g_new (StkThreadClass, activity->profile->threads->len);
  for (guint32 id = 0; id < activity->profile->threads->len; id++)
    {
      const StkThreadActivity *thread = &activity->threads[id];

      self->thread_classes[id] = thread->working || thread->process->lead == NULL
                                     ? STK_THREAD_WORKING
                                     : STK_THREAD_PARKED;
    }
  for (guint i = 0; i < self->findings->len; i++)
    {
      const GArray *threads = ((const StkFinding *) self->findings->pdata[i])->threads;

      for (guint j = 0; j < threads->len; j++)
        self->thread_classes[g_array_index (threads, guint32, j)] = STK_THREAD_WORKING;
    }
}

/* Returns the process's weight by function. */
static StkTally *
summarise_process (StkAnalysis *self, const StkActivity *activity,
                   const StkProcessActivity *process)
{
  StkProcessSummary *summary = &self->processes[process->recorded->index];
  StkTally *functions = stk_tally_new ();

  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      for (guint j = 0;
           self->thread_classes[thread->id] == STK_THREAD_WORKING && j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);

          summary->working += stack.weight;
          if (stk_stack_class_rests (activity->classes[stack.node]))
            summary->resting += stack.weight;
          summary->categories[stk_categories_of_stack (self, thread->id, stack)] += stack.weight;
          stk_tally_add (
              functions,
              stk_activity_function (activity, stk_activity_title_frame (activity, stack.node)),
              stack.weight);
        }
    }
  return functions;
}

static double
get_share (const StkAnalysis *self, guint32 process, StkCategory category)
{
  const StkProcessSummary *summary = &self->processes[process];

  return summary->working > 0 ? summary->categories[category] / summary->working : 0;
}

static void
mark_blamed (StkAnalysis *self)
{
  for (guint i = 0; i < self->findings->len; i++)
    {
      const StkFinding *finding = g_ptr_array_index (self->findings, i);

      for (guint j = 0; finding->severity == STK_SEVERITY_PROBLEM && j < finding->processes->len;
           j++)
        self->processes[g_array_index (finding->processes, guint32, j)].outlier = TRUE;
    }
}

/* By process. */
static StkTally *
measure_distances (const StkAnalysis *self, const GArray *members)
{
  StkTally *distances = stk_tally_new ();
  g_autofree double *shares = g_new (double, members->len);

  for (StkCategory category = 0; category < STK_N_CATEGORIES; category++)
    {
      double usual;

      for (guint i = 0; i < members->len; i++)
        shares[i] = get_share (self, g_array_index (members, guint32, i), category);
      usual = stk_quantile (shares, members->len, 0.5);
      for (guint i = 0; i < members->len; i++)
        stk_tally_add (distances, g_array_index (members, guint32, i),
                       fabs (shares[i] - usual) / 2);
    }
  stk_tally_sort (distances);
  return distances;
}

static void
find_outliers (StkAnalysis *self, const StkActivity *activity, StkPeerGroup *group)
{
  g_autoptr (StkTally) distances = measure_distances (self, group->members);
  guint n = group->members->len;
  guint n_blamed = 0, n_usual = 0;

  for (guint i = 0; i < n; i++)
    n_blamed += self->processes[distances->items[i].key].outlier;
  for (guint i = 0; i < n; i++)
    {
      StkTallyItem item = distances->items[i];
      StkProcessSummary *summary = &self->processes[item.key];
      const StkProcessActivity *process = &activity->processes[item.key];
      gboolean unlike = n > 2 && process->usable && item.weight >= OUTLIER_DISTANCE
                        && stk_exceeds_noise (0.5, item.weight, process->samples, n);

      /* If findings blame every member, being blamed does not make one an outlier. */
      summary->outlier = (summary->outlier && n_blamed < n) || unlike;
      if (summary->outlier)
        g_array_append_val (group->outliers, item.key);
      else if (summary->working > 0)
        {
          n_usual++;
          for (StkCategory category = 0; category < STK_N_CATEGORIES; category++)
            group->categories[category] +=
                (get_share (self, item.key, category) - group->categories[category]) / n_usual;
        }
    }
}

static void
free_group (gpointer data)
{
  StkPeerGroup *group = data;

  g_array_unref (group->members);
  g_array_unref (group->outliers);
  g_free (group->label);
  g_free (group);
}

static void
describe_groups (StkAnalysis *self, const StkActivity *activity)
{
  self->groups = g_ptr_array_new_with_free_func (free_group);
  mark_blamed (self);
  for (guint i = 0; i < activity->peers->len; i++)
    {
      const StkPeers *peers = g_ptr_array_index (activity->peers, i);
      StkPeerGroup *group = g_new0 (StkPeerGroup, 1);

      group->role = peers->role;
      group->label = stk_name_activities (activity, peers->members, STK_NAME_OPENING);
      group->members = g_array_new (FALSE, FALSE, sizeof (guint32));
      group->outliers = g_array_new (FALSE, FALSE, sizeof (guint32));
      for (guint j = 0; j < peers->members->len; j++)
        {
          guint32 process =
              ((const StkProcessActivity *) peers->members->pdata[j])->recorded->index;

          g_array_append_val (group->members, process);
          self->processes[process].group = i;
        }
      find_outliers (self, activity, group);
      g_ptr_array_add (self->groups, group);
    }
}

void
stk_overview_fill (StkAnalysis *analysis, const StkActivity *activity)
{
  g_autoptr (GPtrArray) weights = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_tally_free);

  g_return_if_fail (analysis != NULL);
  g_return_if_fail (activity != NULL);

  classify_threads (analysis, activity);
  analysis->processes = g_new0 (StkProcessSummary, activity->n_processes);
  for (guint32 i = 0; i < activity->n_processes; i++)
    g_ptr_array_add (weights, summarise_process (analysis, activity, &activity->processes[i]));
  describe_groups (analysis, activity);
  stk_heat_map_fill (analysis, weights);
}

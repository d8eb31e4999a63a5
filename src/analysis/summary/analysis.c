#include "analysis/summary/analysis.h"

#include "analysis/rules/rule.h"
#include "analysis/summary/overview.h"
#include "base/order.h"

/* Findings that are only worth knowing, of each kind. A folder of unrelated profiles has many. */
#define MOST_INFOS 5

/* In the order in which they run: a rule leaves alone what an earlier one has explained. */
static const struct
{
  StkRule *run;
  gboolean reads_dumps;
} rules[] = {
  { stk_rule_hang, TRUE },   { stk_rule_deadlock, TRUE },
  { stk_rule_loader_stall }, { stk_rule_straggler },
  { stk_rule_gil },          { stk_rule_coverage },
  { stk_rule_stuck },        { stk_rule_idle },
  { stk_rule_blocking },     { stk_rule_hot },
};

static void
run_rules (StkActivity *activity, GPtrArray *findings)
{
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    for (guint j = 0; (rules[i].reads_dumps || !activity->of_dumps) && j < activity->peers->len;
         j++)
      rules[i].run (activity, g_ptr_array_index (activity->peers, j), findings);
}

/* Dumps are the only sight of waiting threads when no samples show them. */
static gboolean
needs_dumps (const StkActivity *activity)
{
  gboolean has_dumps = FALSE;

  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      const StkProcessActivity *process = &activity->processes[i];

      if (process->poor_coverage || (process->sees_waits && process->samples > 0))
        return FALSE;
      has_dumps |= process->recorded->dump != NULL;
    }
  return has_dumps;
}

static void
add_from_dumps (StkAnalysis *self, const StkActivity *of_samples)
{
  g_autoptr (StkActivity) activity = stk_activity_new_for_dumps (self->capture);
  gboolean sampled = FALSE;

  run_rules (activity, self->findings);

  /* Beside samples, one moment is not worth a guess. */
  for (guint32 i = 0; i < of_samples->n_processes; i++)
    sampled |= of_samples->processes[i].usable;
  for (guint i = self->findings->len; sampled && i-- > 0;)
    if (((const StkFinding *) self->findings->pdata[i])->severity != STK_SEVERITY_PROBLEM)
      g_ptr_array_remove_index (self->findings, i);
}

static gboolean
is_about_time (const StkFinding *finding)
{
  return finding->kind == STK_FINDING_BLOCKING || finding->kind == STK_FINDING_HOT;
}

static int
compare_findings (gconstpointer left, gconstpointer right)
{
  const StkFinding *a = *(const StkFinding *const *) left;
  const StkFinding *b = *(const StkFinding *const *) right;

  if (a->severity != b->severity)
    return (int) a->severity - (int) b->severity;
  if (is_about_time (a) && is_about_time (b))
    return stk_compare_numbers (b->weight, a->weight);
  return (int) a->kind - (int) b->kind;
}

static void
keep_most_important (GPtrArray *findings)
{
  guint infos[STK_FINDING_IDLE + 1] = { 0 };

  g_ptr_array_sort (findings, compare_findings);
  for (guint i = 0; i < findings->len;)
    {
      const StkFinding *finding = g_ptr_array_index (findings, i);

      if (finding->severity == STK_SEVERITY_INFO && ++infos[finding->kind] > MOST_INFOS)
        g_ptr_array_remove_index (findings, i);
      else
        i++;
    }
}

StkAnalysis *
stk_analysis_new (StkCapture *capture)
{
  StkAnalysis *self = g_new0 (StkAnalysis, 1);
  g_autoptr (StkActivity) activity = stk_activity_new (capture);

  self->capture = stk_capture_ref (capture);
  self->findings = g_ptr_array_new_with_free_func (stk_finding_free);
  if (needs_dumps (activity))
    add_from_dumps (self, activity);
  run_rules (activity, self->findings);
  keep_most_important (self->findings);
  stk_overview_fill (self, activity);
  return self;
}

void
stk_analysis_free (StkAnalysis *self)
{
  g_ptr_array_unref (self->findings);
  g_ptr_array_unref (self->groups);
  g_array_unref (self->heat_map.functions);
  g_free (self->heat_map.shares);
  g_free (self->processes);
  g_free (self->thread_classes);
  stk_capture_unref (self->capture);
  g_free (self);
}

GArray *
stk_analysis_working_threads (const StkAnalysis *self, const StkRecordedProcess *process)
{
  GArray *threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint n = process != NULL ? process->threads->len : self->capture->profile->threads->len;

  for (guint32 i = 0; i < n; i++)
    {
      guint32 id = process != NULL ? g_array_index (process->threads, guint32, i) : i;

      if (self->thread_classes[id] == STK_THREAD_WORKING)
        g_array_append_val (threads, id);
    }
  return threads;
}

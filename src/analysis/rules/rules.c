#include "config.h"

#include "analysis/rules/rules.h"

#include "analysis/rules/finding-builder.h"
#include "base/order.h"

#include <glib/gi18n.h>

/* Of one rule's findings that are only worth knowing. A folder of unrelated profiles has many. */
#define MOST_INFOS 5

/* In the order in which they run: a rule leaves alone what an earlier one has explained. */
static const StkRule *const rules[] = {
  /* clang-format off */
  &stk_rule_hang,
  &stk_rule_deadlock,
  &stk_rule_stuck,
  &stk_rule_compiling,
  &stk_rule_cpu_starved,
  &stk_rule_loader_stall,
  &stk_rule_straggler,
  &stk_rule_saturated,
  &stk_rule_gc,
  &stk_rule_gil,
  &stk_rule_memory_growth,
  &stk_rule_poor_coverage,
  &stk_rule_few_samples,
  &stk_rule_idle,
  &stk_rule_blocking,
  &stk_rule_hot,
  /* clang-format on */
};

/* A rule that lacks several kinds of evidence is given the first reason that applies. */
static const struct
{
  StkEvidence evidence;
  const char *reason;
} reasons[] = {
  { STK_EVIDENCE_SAMPLES, N_ ("There are too few good samples.") },
  { STK_EVIDENCE_WAITS, N_ ("There are too few good stacks of waiting threads.") },
  { STK_EVIDENCE_CLOCKS, N_ ("The CPU times of the threads are not known.") },
  { STK_EVIDENCE_TRACE, N_ ("It needs a wall-clock recording by the probe.") },
};

static StkEvidence
find_evidence (const StkActivity *activity, const StkProcessActivity *process)
{
  StkEvidence evidence = STK_EVIDENCE_NONE;

  if (!process->usable)
    return evidence;
  if (!activity->of_dumps)
    evidence |= STK_EVIDENCE_SAMPLES;
  if (process->sees_waits)
    evidence |= STK_EVIDENCE_WAITS;
  if (stk_activity_has_trace (activity, process))
    evidence |= STK_EVIDENCE_TRACE;
  for (guint i = 0; i < process->threads->len; i++)
    if (((const StkThreadActivity *) process->threads->pdata[i])->cores >= 0)
      evidence |= STK_EVIDENCE_CLOCKS;
  return evidence;
}

static gboolean
has_evidence (const StkActivity *activity, StkEvidence wanted)
{
  for (guint32 i = 0; i < activity->n_processes; i++)
    if ((find_evidence (activity, &activity->processes[i]) & wanted) == wanted)
      return TRUE;
  return wanted == STK_EVIDENCE_NONE;
}

static const char *
explain_lack (const StkActivity *activity, const StkRule *rule)
{
  StkEvidence wanted = STK_EVIDENCE_NONE;

  for (guint i = 0; i < G_N_ELEMENTS (reasons); i++)
    {
      wanted |= rule->needs & reasons[i].evidence;
      if (!has_evidence (activity, wanted))
        return _ (reasons[i].reason);
    }
  g_return_val_if_reached (NULL);
}

/* Sets `ran[i]` for each rule that had its evidence. */
static void
run_rules (StkActivity *activity, GPtrArray *findings, gboolean *ran)
{
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    {
      if (!has_evidence (activity, rules[i]->needs))
        continue;
      if (rules[i]->run_on_job != NULL)
        rules[i]->run_on_job (activity, findings);
      for (guint j = 0; rules[i]->run != NULL && j < activity->peers->len; j++)
        rules[i]->run (activity, g_ptr_array_index (activity->peers, j), findings);
      ran[i] = TRUE;
    }
}

/* Dumps are used only when no samples show the threads that wait. */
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
run_rules_on_dumps (const StkActivity *of_samples, GPtrArray *findings, gboolean *ran)
{
  g_autoptr (StkActivity) activity = stk_activity_new_for_dumps (of_samples->capture);

  run_rules (activity, findings, ran);

  /* A dump is weaker evidence than samples, so where there are both, keep only what it proves. */
  if (has_evidence (of_samples, STK_EVIDENCE_SAMPLES))
    for (guint i = findings->len; i-- > 0;)
      if (((const StkFinding *) findings->pdata[i])->severity != STK_SEVERITY_PROBLEM)
        g_ptr_array_remove_index (findings, i);
}

static int
compare_findings (gconstpointer left, gconstpointer right)
{
  const StkFinding *a = *(const StkFinding *const *) left;
  const StkFinding *b = *(const StkFinding *const *) right;

  if (a->severity != b->severity)
    return a->severity == STK_SEVERITY_PROBLEM ? -1 : 1;
  if (a->importance != b->importance)
    return b->importance - a->importance;
  return stk_compare_numbers (b->weight, a->weight);
}

static void
drop_surplus_infos (GPtrArray *findings, const StkRule *rule)
{
  guint n_infos = 0;

  for (guint i = 0; i < findings->len;)
    {
      const StkFinding *finding = g_ptr_array_index (findings, i);

      if (finding->rule == rule && finding->severity == STK_SEVERITY_INFO && ++n_infos > MOST_INFOS)
        g_ptr_array_remove_index (findings, i);
      else
        i++;
    }
}

GPtrArray *
stk_rules_run (StkActivity *activity, GArray *not_checked)
{
  gboolean ran[G_N_ELEMENTS (rules)] = { FALSE };
  GPtrArray *findings;

  g_return_val_if_fail (activity != NULL && not_checked != NULL, NULL);

  findings = g_ptr_array_new_with_free_func (stk_finding_free);
  if (needs_dumps (activity))
    run_rules_on_dumps (activity, findings, ran);
  run_rules (activity, findings, ran);

  g_ptr_array_sort (findings, compare_findings);
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    if (ran[i])
      drop_surplus_infos (findings, rules[i]);
    else
      {
        StkNotChecked skipped = { rules[i], explain_lack (activity, rules[i]) };

        g_array_append_val (not_checked, skipped);
      }
  return findings;
}

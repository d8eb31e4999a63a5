/* Says when the samples are too few, or too many failed, to conclude anything from them. */
#include "config.h"

#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>

/* Below this, a share is uncertain by 10 points either way. */
#define ENOUGH_SAMPLES 100

static void
check_errors (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (GPtrArray) poor = g_ptr_array_new ();
  g_autofree char *who = NULL;
  double samples = 0, errors = 0;
  StkFinding *finding;

  for (guint i = 0; i < peers->members->len; i++)
    {
      StkProcessActivity *process = g_ptr_array_index (peers->members, i);
      const StkRecordedProcess *recorded = process->recorded;

      if (!process->poor_coverage)
        continue;
      g_ptr_array_add (poor, process);
      samples += recorded->samples >= 0 ? (double) recorded->samples : process->recorded->total;
      errors += (double) recorded->errors;
    }
  if (poor->len == 0)
    return;

  finding = stk_finding_add (findings, &stk_rule_poor_coverage, STK_SEVERITY_INFO);
  who = stk_name_activities (activity, poor, STK_NAME_WITHIN);
  finding->inconclusive = TRUE;
  stk_finding_blame (finding, poor);
  /* Translators: %s names processes, as in "ranks 0-2". */
  stk_finding_say (
      finding,
      _ ("Most attempts to sample %s failed (samples: %.0f, errors: %.0f). The rest may mislead, so no cause is named from them."),
      who, samples, errors);
  stk_finding_measure (finding, "samples", _ ("Samples"), STK_FIGURE_COUNT, samples);
  stk_finding_measure (finding, "errors", _ ("Errors"), STK_FIGURE_COUNT, errors);
  stk_finding_advise (
      finding,
      _ ("Record again with exact stacks (--blocking), without native frames, or with a newer py-spy."));
}

static void
check_count (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (GPtrArray) short_ones = g_ptr_array_new ();
  g_autofree char *who = NULL;
  double most = 0;
  StkFinding *finding;

  for (guint i = 0; i < peers->members->len; i++)
    {
      StkProcessActivity *process = g_ptr_array_index (peers->members, i);

      if (process->samples <= 0 || process->poor_coverage
          || (process->recorded->total == 0 && process->usable))
        continue;
      most = MAX (most, process->samples);
      g_ptr_array_add (short_ones, process);
    }
  if (activity->of_dumps || short_ones->len == 0 || most >= ENOUGH_SAMPLES)
    return;

  /* A child that came and went is no reason to record for longer. */
  for (guint32 i = 0; i < activity->n_processes; i++)
    if (activity->processes[i].samples >= ENOUGH_SAMPLES)
      return;

  finding = stk_finding_add (findings, &stk_rule_few_samples, STK_SEVERITY_INFO);
  finding->inconclusive = TRUE;
  who = stk_name_activities (activity, short_ones, STK_NAME_WITHIN);
  /* Translators: %s names processes, as in "ranks 0-2". */
  stk_finding_say (
      finding, _ ("There are too few samples of %s to be sure, so only a large fault would show."),
      who);
  stk_finding_measure (finding, "samples", _ ("Samples of a thread"), STK_FIGURE_COUNT, most);
  stk_finding_advise (finding, _ ("Make a longer recording: 30 seconds is a good start."));
}

const StkRule stk_rule_poor_coverage = {
  .name = "poor-coverage",
  .label = N_ ("Most Samples Failed"),
  .needs = STK_EVIDENCE_NONE,
  .importance = 40,
  .run = check_errors,
};

const StkRule stk_rule_few_samples = {
  .name = "few-samples",
  .label = N_ ("Too Few Samples"),
  .needs = STK_EVIDENCE_NONE,
  .importance = 30,
  .run = check_count,
};

#include "config.h"

#include "analysis/rules/finding.h"

#include <glib/gi18n.h>

static const struct
{
  const char *name;
  const char *label;
} kinds[] = {
  [STK_FINDING_HANG] = { "hang", N_ ("Hang") },
  [STK_FINDING_DEADLOCK] = { "deadlock", N_ ("Deadlock") },
  [STK_FINDING_STUCK] = { "stuck", N_ ("No Progress") },
  [STK_FINDING_LOADER_STALL] = { "loader-stall", N_ ("Waiting for Data") },
  [STK_FINDING_STRAGGLER] = { "straggler", N_ ("Straggler") },
  [STK_FINDING_GIL] = { "gil", N_ ("GIL Contention") },
  [STK_FINDING_POOR_COVERAGE] = { "poor-coverage", N_ ("Most Samples Failed") },
  [STK_FINDING_FEW_SAMPLES] = { "few-samples", N_ ("Too Few Samples") },
  [STK_FINDING_BLOCKING] = { "blocking", N_ ("Blocking Call") },
  [STK_FINDING_HOT] = { "hot", N_ ("Hot Function") },
  [STK_FINDING_IDLE] = { "idle", N_ ("Only Waiting") },
};

const char *
stk_finding_kind_to_string (StkFindingKind kind)
{
  return kinds[kind].name;
}

const char *
stk_finding_kind_label (StkFindingKind kind)
{
  return _ (kinds[kind].label);
}

const char *
stk_severity_to_string (StkSeverity severity)
{
  return severity == STK_SEVERITY_PROBLEM ? "problem" : "info";
}

char *
stk_figure_format (const StkFigure *figure)
{
  switch (figure->kind)
    {
    case STK_FIGURE_SHARE:
      /* Translators: a percentage. */
      return g_strdup_printf (_ ("%.0f%%"), 100 * figure->value);
    case STK_FIGURE_COUNT:
      return g_strdup_printf ("%.0f", figure->value);
    case STK_FIGURE_SECONDS:
      /* Translators: a time in seconds. */
      return g_strdup_printf (_ ("%.1f s"), figure->value);
    case STK_FIGURE_NUMBER:
      return g_strdup_printf ("%.2f", figure->value);
    case STK_FIGURE_TEXT:
    default:
      return g_strdup (figure->text);
    }
}

#include "model/compare/check.h"
#include "base/json.h"
#include "cli/profiles/compare.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>

#define MAX_SHOWN 10

static void
print_json (const StkComparison *comparison, const StkCheck *check, double limit)
{
  g_autoptr (JsonBuilder) builder = stk_compare_begin_json (comparison, "stakeout-check");
  g_autofree char *text = NULL;

  stk_json_add_amount (builder, "max_regression", limit);
  stk_json_add_boolean (builder, "passed", check->passed);
  stk_json_begin_array (builder, "regressions");
  for (guint i = 0; i < check->regressions->len; i++)
    stk_compare_add_row (builder, comparison->diff, g_ptr_array_index (check->regressions, i));
  json_builder_end_array (builder);
  json_builder_end_object (builder);
  text = stk_json_to_text (builder);
  fputs (text, stdout);
}

static void
print_regression (const StkDiff *diff, const StkDiffRow *row, gboolean by_total)
{
  const StkChange *change = by_total ? &row->total : &row->self;
  g_autofree char *function = stk_compare_format_function (row);
  g_autofree char *before = stk_compare_format (diff, change->before);
  g_autofree char *after = stk_compare_format (diff, change->after);

  printf (
      diff->basis == STK_DIFF_SHARES
          /* Translators: a function, then its share before and after. */
          ? _ (
              "%s went from %s to %s. If the rest kept its speed, the same work takes %.1f%% longer.")
          /* Translators: a function, then its time before and after. */
          : _ ("%s went from %s to %s, which makes the same work take %.1f%% longer."),
      function, before, after, stk_diff_regression (diff, change));
  putchar ('\n');
}

static void
print_verdict (const StkComparison *comparison, const StkCheck *check, double limit)
{
  stk_compare_print_heading (comparison);
  for (guint i = 0; i < MIN (check->regressions->len, MAX_SHOWN); i++)
    print_regression (comparison->diff, g_ptr_array_index (check->regressions, i), check->by_total);
  if (!check->passed)
    printf (_ ("Failed: the limit is %g%%. “stakeout-cli diff” shows every change."), limit);
  else if (comparison->speed.state == STK_SPEED_MEASURED)
    printf (_ ("Passed: no slowdown of more than %g%% stands out from the noise."), limit);
  else
    printf (_ ("Passed: no function grew enough to make the same work take more than %g%% longer."),
            limit);
  putchar ('\n');
}

StkExit
stk_cli_check (int argc, char **argv)
{
  gboolean json = FALSE;
  double limit = 10;
  const GOptionEntry entries[] = {
    { "max-regression", 0, 0, G_OPTION_ARG_DOUBLE, &limit,
      N_ ("Fail if the same work takes this much longer (default: 10)"), N_ ("PERCENT") },
    { "json", 0, 0, G_OPTION_ARG_NONE, &json, N_ ("Print JSON") },
    G_OPTION_ENTRY_NULL,
  };
  StkExit status;
  g_autoptr (StkComparison) comparison = stk_compare_run (
      _ ("Fail if the second report or profile is slower than the first."), entries, argc, argv,
      &status);
  g_autoptr (StkCheck) check = NULL;

  if (comparison == NULL)
    return status;
  if (limit < 0 || !isfinite (limit))
    return stk_cli_usage_error ("%s", _ ("--max-regression takes a percentage from 0 up."));

  if (!comparison->modes_agree && comparison->speed.state != STK_SPEED_MEASURED)
    {
      stk_cli_say (
          "%s",
          _ ("These were recorded in different modes, so their shares count different things. Record both with the same --mode."));
      return STK_EXIT_FAILED;
    }

  check = stk_check_new (&comparison->speed, comparison->modes_agree ? comparison->diff : NULL,
                         limit);
  (json ? print_json : print_verdict) (comparison, check, limit);
  return check->passed ? status : STK_EXIT_FAILED;
}

#include "base/json.h"
#include "cli/profiles/compare.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>

#define MAX_SHOWN 10

static gboolean
regressed (const StkDiff *diff, const StkChange *change, double limit)
{
  return !change->noise && change->after > change->before
         && stk_diff_regression (diff, change) > limit;
}

/* The rows (StkDiffRow) past the limit. Callers count only if no function is past it by itself,
 * since every caller of a slow function is slow too. */
static GPtrArray *
find_regressions (const StkDiff *diff, double limit, gboolean *by_total)
{
  GPtrArray *rows = g_ptr_array_new ();

  for (guint pass = 0; pass < 2 && rows->len == 0; pass++)
    {
      *by_total = pass == 1;
      for (guint i = 0; i < diff->rows->len; i++)
        {
          StkDiffRow *row = &g_array_index (diff->rows, StkDiffRow, i);

          if (regressed (diff, *by_total ? &row->total : &row->self, limit))
            g_ptr_array_add (rows, row);
        }
    }
  return rows;
}

static void
print_json (const StkDiff *diff, const GPtrArray *rows, double limit)
{
  g_autoptr (JsonBuilder) builder = stk_compare_begin_json (diff, "stakeout-check");
  g_autofree char *text = NULL;

  stk_json_add_amount (builder, "max_regression", limit);
  stk_json_add_boolean (builder, "passed", rows->len == 0);
  stk_json_begin_array (builder, "regressions");
  for (guint i = 0; i < rows->len; i++)
    stk_compare_add_row (builder, diff, g_ptr_array_index (rows, i));
  json_builder_end_array (builder);
  json_builder_end_object (builder);
  text = stk_json_to_text (builder);
  fputs (text, stdout);
}

static void
print_verdict (const StkDiff *diff, const GPtrArray *rows, double limit, gboolean by_total)
{
  stk_compare_print_heading (diff);
  for (guint i = 0; i < MIN (rows->len, MAX_SHOWN); i++)
    {
      const StkDiffRow *row = g_ptr_array_index (rows, i);
      const StkChange *change = by_total ? &row->total : &row->self;
      g_autofree char *function = stk_compare_format_function (row);
      g_autofree char *before = stk_compare_format (diff, change->before);
      g_autofree char *after = stk_compare_format (diff, change->after);

      /* Translators: a function, then its share or time before and after. */
      printf (_ ("%s went from %s to %s, which makes the same work take %.1f%% longer."), function,
              before, after, stk_diff_regression (diff, change));
      putchar ('\n');
    }
  if (rows->len > 0)
    printf (_ ("Failed: the limit is %g%%. “stakeout-cli diff” shows every change."), limit);
  else
    printf (_ ("Passed: no function makes the same work take more than %g%% longer."), limit);
  putchar ('\n');
}

StkExit
stk_cli_check (int argc, char **argv)
{
  gboolean json = FALSE;
  double limit = 10;
  const GOptionEntry entries[] = {
    { "max-regression", 0, 0, G_OPTION_ARG_DOUBLE, &limit,
      N_ ("Fail if a function makes the work this much longer (default: 10)"), N_ ("PERCENT") },
    { "json", 0, 0, G_OPTION_ARG_NONE, &json, N_ ("Print JSON") },
    G_OPTION_ENTRY_NULL,
  };
  StkExit status;
  g_autoptr (StkDiff)
      diff = stk_compare_run (_ ("Fail if the second report or profile is slower than the first."),
                              entries, argc, argv, &status);
  g_autoptr (GPtrArray) rows = NULL;
  gboolean by_total;

  if (diff == NULL)
    return status;
  if (limit < 0 || !isfinite (limit))
    return stk_cli_usage_error ("%s", _ ("--max-regression takes a percentage from 0 up."));

  rows = find_regressions (diff, limit, &by_total);
  if (json)
    print_json (diff, rows, limit);
  else
    print_verdict (diff, rows, limit, by_total);
  return rows->len > 0 ? STK_EXIT_FAILED : status;
}

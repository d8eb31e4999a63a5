#include "base/json.h"
#include "base/text.h"
#include "cli/profiles/compare.h"

#include <glib/gi18n.h>
#include <stdio.h>

static void
print_json (const StkComparison *comparison, guint n_rows)
{
  const StkDiff *diff = comparison->diff;
  g_autoptr (JsonBuilder) builder = stk_compare_begin_json (comparison, "stakeout-diff");
  g_autofree char *text = NULL;

  stk_json_begin_array (builder, "functions");
  for (guint i = 0; i < n_rows; i++)
    stk_compare_add_row (builder, diff, &g_array_index (diff->rows, StkDiffRow, i));
  json_builder_end_array (builder);
  json_builder_end_object (builder);
  text = stk_json_to_text (builder);
  fputs (text, stdout);
}

static void
print_right_aligned (const char *text, guint width)
{
  printf ("%*s%s", (int) (width - MIN (width, stk_text_width (text))), "", text);
}

static void
print_change (const StkDiff *diff, const StkChange *change)
{
  g_autofree char *before = stk_compare_format (diff, change->before);
  g_autofree char *after = stk_compare_format (diff, change->after);

  printf ("%9s → %9s %c ", before, after, change->noise ? '~' : ' ');
}

static void
print_table (const StkComparison *comparison, guint n_rows)
{
  const StkDiff *diff = comparison->diff;

  stk_compare_print_heading (comparison);
  if (n_rows == 0)
    {
      puts (_ ("No function changed."));
      return;
    }

  print_right_aligned (_ ("Own time"), 21);
  print_right_aligned (_ ("With callees"), 24);
  print_right_aligned (_ ("Effect"), 11);
  printf ("  %s\n", _ ("Function"));
  for (guint i = 0; i < n_rows; i++)
    {
      const StkDiffRow *row = &g_array_index (diff->rows, StkDiffRow, i);
      g_autofree char *function = stk_compare_format_function (row);

      print_change (diff, &row->self);
      print_change (diff, &row->total);
      printf ("%+7.1f%%  %s\n", stk_diff_regression (diff, &row->self), function);
    }
  printf ("\n%s\n%s\n", _ ("~ marks a change that is within the noise."),
          _ ("Effect is how much longer the same work takes because of the function’s own time."));
}

StkExit
stk_cli_diff (int argc, char **argv)
{
  gboolean json = FALSE;
  int top = 30;
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &json, N_ ("Print JSON") },
    { "top", 0, 0, G_OPTION_ARG_INT, &top, N_ ("Show the N largest changes (default: 30; 0: all)"),
      "N" },
    G_OPTION_ENTRY_NULL,
  };
  StkExit status;
  g_autoptr (StkComparison) comparison = stk_compare_run (
      _ ("Show what changed between two reports or profiles."), entries, argc, argv, &status);

  if (comparison == NULL)
    return status;
  if (top < 0)
    return stk_cli_usage_error ("%s", _ ("--top takes a number from 0 up."));
  (json ? print_json : print_table) (
      comparison, MIN (top > 0 ? (guint) top : G_MAXUINT, comparison->diff->rows->len));
  return status;
}

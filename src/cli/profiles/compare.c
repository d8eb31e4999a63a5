#include "config.h"

#include "cli/profiles/compare.h"

#include "analysis/summary/report.h"
#include "base/json.h"
#include "base/locale.h"
#include "base/text.h"
#include "cli/profiles/input.h"
#include "export/analyze-options.h"
#include "model/profile/package.h"
#include "store/open.h"

#include <glib/gi18n.h>
#include <stdio.h>

typedef struct
{
  gboolean whole_runs;
  gboolean all_threads;
  gboolean python_only;
} Options;

static StkReport *
open_side (const char *path)
{
  const char *const arguments[] = { path, NULL };
  g_autoptr (GError) error = NULL;
  g_autoptr (StkReport) report = stk_report_open_arguments (arguments, STK_OPEN_NO_ORDER, &error);

  if (report == NULL)
    {
      stk_cli_fail (error);
      return NULL;
    }
  stk_cli_say_problems (report->problems);
  if (report->capture->profile->total > 0)
    return g_steal_pointer (&report);
  stk_cli_say (
      _ ("“%s” holds no samples, so there is nothing to compare. Record it again while it is working."),
      path);
  return NULL;
}

/* Parked threads would dilute every share of a recording. A file is taken as it is. */
static GArray *
choose_threads (const StkReport *report, const Options *options)
{
  if (options->all_threads || report->folder == NULL)
    return NULL;
  return stk_analysis_working_threads (report->analysis, NULL);
}

static StkComparison *
compare (const StkReport *before, const StkReport *after, const Options *options)
{
  g_autoptr (GArray) before_threads = choose_threads (before, options);
  g_autoptr (GArray) after_threads = choose_threads (after, options);
  StkQuery before_query = { .threads = before_threads, .python_only = options->python_only };
  StkQuery after_query = { .threads = after_threads, .python_only = options->python_only };
  StkComparison *self = g_new (StkComparison, 1);

  self->modes_agree = stk_capture_modes_agree (before->capture, after->capture);
  self->speed = stk_speed_compare (before->capture, after->capture, options->whole_runs);
  self->diff = stk_diff_new (before->capture->profile, &before_query, after->capture->profile,
                             &after_query, &self->speed.clock);
  return self;
}

void
stk_comparison_free (StkComparison *self)
{
  g_return_if_fail (self != NULL);

  stk_diff_free (self->diff);
  g_free (self);
}

StkComparison *
stk_compare_run (const char *summary, const GOptionEntry *entries, int argc, char **argv,
                 StkExit *status)
{
  Options options = { 0 };
  const GOptionEntry shared[] = {
    { "whole-runs", 0, 0, G_OPTION_ARG_NONE, &options.whole_runs,
      N_ ("Each side covers one whole run of the same work: compare seconds, not shares") },
    { "all-threads", 0, 0, G_OPTION_ARG_NONE, &options.all_threads,
      N_ ("Count the parked threads of report folders too") },
    { "python-only", 0, 0, G_OPTION_ARG_NONE, &options.python_only,
      N_ ("Give the time of native frames to the nearest Python frame") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("BEFORE AFTER"));
  g_autoptr (StkReport) before = NULL;
  g_autoptr (StkReport) after = NULL;
  g_autoptr (StkComparison) comparison = NULL;

  g_option_context_set_summary (context, summary);
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  g_option_context_add_main_entries (context, shared, GETTEXT_PACKAGE);
  *status = STK_EXIT_USAGE;
  if (!stk_cli_parse (context, &argc, &argv))
    return NULL;
  if (argc != 3)
    {
      stk_cli_usage_error (
          "%s", _ ("Name two reports or profiles: the earlier one, then the later one."));
      return NULL;
    }

  *status = STK_EXIT_FAILED;
  before = open_side (argv[1]);
  after = before != NULL ? open_side (argv[2]) : NULL;
  if (after == NULL)
    return NULL;
  comparison = compare (before, after, &options);
  if (options.whole_runs && comparison->speed.state == STK_SPEED_NOT_RUNS)
    {
      stk_cli_say (
          "%s",
          _ ("--whole-runs needs to know how long a sample is, and one of these does not say. Use report folders or speedscope files."));
      return NULL;
    }
  *status = before->partial || after->partial ? STK_EXIT_PARTIAL : STK_EXIT_DONE;
  return g_steal_pointer (&comparison);
}

static void
add_side (JsonBuilder *builder, const char *name, const StkProfile *profile, double total)
{
  stk_json_begin_object (builder, name);
  stk_json_add_string (builder, "unit", stk_unit_to_string (profile->unit));
  stk_json_add_amount (builder, "total", total);
  json_builder_end_object (builder);
}

JsonBuilder *
stk_compare_begin_json (const StkComparison *comparison, const char *format)
{
  g_return_val_if_fail (comparison != NULL, NULL);

  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  g_autofree char *summary = stk_speed_dup_summary (&comparison->speed, comparison->diff);
  const StkDiff *diff = comparison->diff;
  JsonBuilder *builder = json_builder_new ();

  json_builder_begin_object (builder);
  stk_json_add_string (builder, "format", format);
  stk_json_add_count (builder, "version", 1);
  stk_json_add_string (builder, "summary", summary);
  stk_json_add_amount (builder, "speedup", stk_speed_get_speedup (&comparison->speed));
  stk_json_add_string (builder, "basis", diff->basis == STK_DIFF_SHARES ? "shares" : "seconds");
  add_side (builder, "before", diff->before, diff->before_total);
  add_side (builder, "after", diff->after, diff->after_total);
  return builder;
}

static void
add_change (JsonBuilder *builder, const char *name, const StkDiff *diff, const StkChange *change)
{
  stk_json_begin_object (builder, name);
  stk_json_add_amount (builder, "before", change->before);
  stk_json_add_amount (builder, "after", change->after);
  json_builder_add_double_value (json_builder_set_member_name (builder, "change"),
                                 change->after - change->before);
  json_builder_add_double_value (json_builder_set_member_name (builder, "effect_percent"),
                                 stk_diff_regression (diff, change));
  stk_json_add_boolean (builder, "noise", change->noise);
  json_builder_end_object (builder);
}

void
stk_compare_add_row (JsonBuilder *builder, const StkDiff *diff, const StkDiffRow *row)
{
  g_return_if_fail (row != NULL);

  json_builder_begin_object (builder);
  stk_json_add_string (builder, "name", row->name);
  stk_json_add_string (builder, "qualname", row->qualname);
  stk_json_add_string (builder, "file", *row->file != '\0' ? row->file : NULL);
  add_change (builder, "self", diff, &row->self);
  add_change (builder, "total", diff, &row->total);
  json_builder_end_object (builder);
}

static char *
format_total (const StkProfile *profile, double total)
{
  if (profile->unit == STK_UNIT_SECONDS)
    return g_strdup_printf (_ ("%.3f s"), total);
  return g_strdup_printf (ngettext ("%.0f sample", "%.0f samples", MIN (total, G_MAXINT)), total);
}

void
stk_compare_print_heading (const StkComparison *comparison)
{
  g_return_if_fail (comparison != NULL);

  const StkDiff *diff = comparison->diff;
  g_autofree char *summary = stk_speed_dup_summary (&comparison->speed, comparison->diff);
  g_autofree char *before = format_total (diff->before, diff->before_total);
  g_autofree char *after = format_total (diff->after, diff->after_total);

  puts (summary);
  /* Translators: each %s is a number of samples or seconds. */
  printf (diff->basis == STK_DIFF_SHARES
              ? _ ("Before: %s. After: %s. Figures are shares of these totals.")
              : _ ("Before: %s. After: %s."),
          before, after);
  printf ("\n\n");
}

char *
stk_compare_format (const StkDiff *diff, double amount)
{
  g_return_val_if_fail (diff != NULL, NULL);

  if (diff->basis == STK_DIFF_SHARES)
    return g_strdup_printf ("%.1f%%", 100 * amount);
  return amount > 0 && amount < 0.1 ? g_strdup_printf (_ ("%.2f ms"), 1000 * amount)
                                    : g_strdup_printf (_ ("%.3f s"), amount);
}

char *
stk_compare_format_function (const StkDiffRow *row)
{
  g_return_val_if_fail (row != NULL, NULL);

  g_autofree char *text = stk_format_frame (stk_diff_row_get_label (row),
                                            stk_file_shorten (row->file), 0);

  return stk_text_printable (text);
}

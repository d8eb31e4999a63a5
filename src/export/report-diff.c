#include "config.h"

#include "export/report-diff.h"

#include "analysis/naming.h"
#include "export/text/sections.h"
#include "model/profile/package.h"

#include <glib/gi18n.h>

#define MAX_CHANGES 15

static StkDiffSide
copy_side (StkDiffSide side)
{
  return (StkDiffSide){ stk_report_ref (side.report), stk_query_copy (side.query) };
}

static StkReportDiff *
compare (StkDiffSide before, StkDiffSide after, const StkDiffClock *clock)
{
  StkReportDiff *self = g_atomic_rc_box_new0 (StkReportDiff);
  StkProfile *earlier = before.report->capture->profile, *later = after.report->capture->profile;
  g_autoptr (StkTree) earlier_tree = stk_tree_new (earlier, before.query);

  self->before = copy_side (before);
  self->after = copy_side (after);
  self->tree = stk_tree_new (later, after.query);
  self->changes = stk_diff_trees (earlier_tree, self->tree, clock);
  self->diff = stk_diff_new (earlier, before.query, later, after.query, clock);
  return self;
}

StkReportDiff *
stk_report_diff_new (StkDiffSide before, StkDiffSide after, gboolean same_work)
{
  g_return_val_if_fail (before.report != NULL && after.report != NULL, NULL);

  StkSpeed speed = stk_speed_compare (before.report->capture, after.report->capture, FALSE);
  StkReportDiff *self = compare (before, after, same_work ? &speed.clock : &(StkDiffClock){ 0 });

  self->speed = speed;
  return self;
}

StkReportDiff *
stk_report_diff_new_of_peers (StkDiffSide others, StkDiffSide chosen, const StkDiffClock *clock)
{
  g_return_val_if_fail (others.report != NULL && others.report == chosen.report, NULL);

  StkReportDiff *self = compare (others, chosen, clock);

  self->of_peers = TRUE;
  return self;
}

StkReportDiff *
stk_report_diff_ref (StkReportDiff *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

static void
clear_diff (gpointer data)
{
  StkReportDiff *self = data;

  stk_diff_free (self->diff);
  stk_tree_unref (self->tree);
  g_free (self->changes);
  stk_query_free (self->before.query);
  stk_query_free (self->after.query);
  stk_report_unref (self->before.report);
  stk_report_unref (self->after.report);
}

void
stk_report_diff_unref (StkReportDiff *self)
{
  g_return_if_fail (self != NULL);

  g_atomic_rc_box_release_full (self, clear_diff);
}

/* Two recordings of one job have one title, and two files may have one name. */
static char *
dup_distinct_name (const StkReport *report, const StkReport *other)
{
  GDateTime *started = report->capture->recording->started;
  GDateTime *other_started = other->capture->recording->started;
  GFile *origin = stk_report_get_origin (report);
  g_autofree char *name = NULL;
  g_autofree char *other_name = NULL;

  if (!g_str_equal (report->title, other->title) || origin == NULL
      || stk_report_get_origin (other) == NULL)
    return g_strdup (report->title);
  if (started != NULL && other_started != NULL
      && g_date_time_to_unix (started) != g_date_time_to_unix (other_started))
    {
      /* Translators: the time of a recording, in the format of g_date_time_format(). */
      g_autofree char *time = g_date_time_format (started, _ ("%b %-d, %H:%M:%S"));

      return g_strjoin (" · ", report->title, time, NULL);
    }
  name = g_file_get_basename (origin);
  other_name = g_file_get_basename (stk_report_get_origin (other));
  return g_str_equal (name, other_name) ? g_file_get_parse_name (origin)
                                        : g_filename_display_name (name);
}

static char *
name_chosen (const StkReportDiff *self)
{
  const StkCapture *capture = self->after.report->capture;
  g_autoptr (GArray) threads = stk_query_select_threads (self->after.query, capture->profile);
  g_autoptr (GArray) processes = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint8 *seen = g_new0 (guint8, capture->processes->len);

  for (guint i = 0; i < threads->len; i++)
    {
      guint32 process =
          stk_profile_thread (capture->profile, g_array_index (threads, guint32, i))->process;

      if (!seen[process])
        g_array_append_val (processes, process);
      seen[process] = TRUE;
    }
  if (processes->len == 0)
    return g_strdup (_ ("No samples"));
  return stk_name_processes (capture, processes, STK_NAME_OPENING);
}

char *
stk_report_diff_dup_heading (const StkReportDiff *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (self->of_peers)
    {
      g_autofree char *chosen = name_chosen (self);

      /* Translators: processes, such as "Rank 2". */
      return g_strdup_printf (_ ("%s against the others"), chosen);
    }

  g_autofree char *first = dup_distinct_name (self->before.report, self->after.report);
  g_autofree char *second = dup_distinct_name (self->after.report, self->before.report);

  /* Translators: the names of two recordings. */
  return g_strdup_printf (_ ("From “%s” to “%s”"), first, second);
}

void
stk_report_diff_add_answer (const StkReportDiff *self, StkDocument *doc)
{
  g_return_if_fail (self != NULL && doc != NULL);

  g_autofree char *heading = stk_report_diff_dup_heading (self);
  g_autofree char *speed = self->of_peers ? NULL : stk_speed_dup_summary (&self->speed, self->diff);

  stk_document_heading (doc, 1, "%s", heading);
  if (speed != NULL)
    stk_document_paragraph (doc, "%s", speed);
}

static void
add_amount (StkDocument *doc, StkDiffBasis basis, double amount)
{
  g_autofree char *text = basis == STK_DIFF_SHARES ? g_strdup_printf ("%.1f%%", 100 * amount)
                                                   : stk_format_amount (STK_UNIT_SECONDS, amount);

  stk_document_cell (doc, "%s", text);
}

void
stk_report_diff_add_changes (const StkReportDiff *self, StkDocument *doc)
{
  guint n_rows = 0;

  g_return_if_fail (self != NULL && doc != NULL);

  stk_document_heading (doc, 2, _ ("Largest changes in own time"));
  for (guint i = 0; i < self->diff->rows->len && n_rows < MAX_CHANGES; i++)
    {
      const StkDiffRow *row = &g_array_index (self->diff->rows, StkDiffRow, i);

      if (row->self.noise || row->self.before == row->self.after)
        continue;
      if (n_rows++ == 0)
        {
          stk_document_column (doc, _ ("Function"));
          stk_document_column (doc, _ ("File"));
          stk_document_number_column (doc, self->of_peers ? _ ("Others") : _ ("Before"));
          stk_document_number_column (doc, self->of_peers ? _ ("Chosen") : _ ("After"));
        }
      stk_document_cell (doc, "%s", stk_diff_row_get_label (row));
      stk_document_cell (doc, "%s", stk_file_shorten (row->file));
      add_amount (doc, self->diff->basis, row->self.before);
      add_amount (doc, self->diff->basis, row->self.after);
    }
  if (n_rows > 0)
    stk_document_end_table (doc);
  else
    stk_document_paragraph (doc, _ ("No function changed by more than the noise."));
}

char *
stk_report_diff_to_summary (const StkReportDiff *self)
{
  StkDocument doc;

  g_return_val_if_fail (self != NULL, NULL);

  stk_document_init (&doc, STK_STYLE_MARKDOWN);
  stk_report_diff_add_answer (self, &doc);
  stk_report_diff_add_changes (self, &doc);
  return stk_document_finish (&doc);
}

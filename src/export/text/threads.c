/* Where the time goes, by file and by thread. */
#include "export/selection.h"
#include "export/text/sections.h"

#include <glib/gi18n.h>
#include <math.h>

static void
hottest_cell (StkPage *self, GArray *threads)
{
  StkQuery query = self->options->query;
  g_autoptr (StkTable) table = NULL;
  g_autofree char *name = NULL;
  const StkRow *row;

  query.threads = threads;
  table = stk_table_functions (self->profile, &query);
  if (table->rows->len == 0 || table->total == 0)
    {
      stk_page_text_cell (self, NULL);
      return;
    }
  row = &g_array_index (table->rows, StkRow, 0);
  name = stk_profile_format_frame (self->profile, (StkFrame){ row->function, row->line });
  stk_document_cell (&self->doc, "%3.0f%% %s", 100 * row->self / table->total, name);
}

void
stk_section_files (StkPage *self)
{
  g_return_if_fail (self != NULL);

  const GArray *sources = self->report->sources;

  if (sources->len < 2)
    return;
  stk_document_heading (&self->doc, 2, _ ("Files"));
  stk_document_column (&self->doc, _ ("File"));
  stk_document_column (&self->doc, _ ("Format"));
  stk_document_number_column (&self->doc, _ ("Threads"));
  stk_document_number_column (&self->doc, _ ("Total"));
  stk_document_column (&self->doc, _ ("Hottest function"));
  for (guint i = 0; i < sources->len; i++)
    {
      const StkReportSource *source = &g_array_index (sources, StkReportSource, i);
      g_autoptr (GArray) threads = stk_select_threads_of (
          self->report, &self->options->query, source->first_process, source->n_processes);
      g_autofree char *amount = stk_format_amount (
          source->unit, stk_threads_get_weight (self->profile, threads) / source->scale);

      stk_page_text_cell (self, source->name);
      stk_page_text_cell (self, source->format);
      stk_page_count_cell (self, threads->len);
      stk_page_text_cell (self, amount);
      hottest_cell (self, threads);
    }
  stk_document_end_table (&self->doc);
}

/* The seconds that a sample of this process stands for; 0 when unknown. */
static double
find_interval (const StkPage *self, const StkRecordedProcess *process)
{
  const StkReportSource *source = stk_report_get_source (self->report, process);

  if (process->rate > 0)
    return 1.0 / process->rate;
  return source != NULL ? source->interval : self->profile->interval;
}

static void
add_thread (StkPage *self, guint32 id, double whole)
{
  g_autoptr (GArray) alone = g_array_new (FALSE, FALSE, sizeof (guint32));
  const StkThread *thread = stk_profile_thread (self->profile, id);
  const StkRecordedProcess *process = stk_capture_process (self->report->capture, thread->process);
  const StkReportSource *source = stk_report_get_source (self->report, process);
  gboolean counts = (source != NULL ? source->unit : self->profile->unit) == STK_UNIT_SAMPLES;
  gboolean is_one_of_many = self->report->capture->processes->len > 1;
  double weight = thread->total / (source != NULL ? source->scale : 1);
  double interval = find_interval (self, process);

  stk_page_count_cell (self, counts         ? llround (weight)
                             : interval > 0 ? llround (weight / interval)
                                            : -1);
  stk_page_duration_cell (self, !counts ? weight : interval > 0 ? weight * interval : -1);
  stk_page_share_cell (self, thread->total, whole);
  stk_page_text_cell (self, is_one_of_many ? stk_report_get_label (self->report, process) : NULL);
  stk_page_count_cell (self, thread->tid);
  stk_page_text_cell (self, thread->name);
  hottest_cell (self, g_array_append_val (alone, id));
}

/* Returns how many were left out. */
static guint
add_threads_of (StkPage *self, guint32 first_process, guint32 n_processes, guint most)
{
  g_autoptr (GArray) threads = stk_select_threads_of (self->report, &self->options->query,
                                                      first_process, n_processes);
  double whole = stk_threads_get_weight (self->profile, threads);

  for (guint i = 0; i < MIN (threads->len, most); i++)
    add_thread (self, g_array_index (threads, guint32, i), whole);
  return threads->len - MIN (threads->len, most);
}

void
stk_section_threads (StkPage *self, guint n_threads)
{
  g_return_if_fail (self != NULL);

  const GArray *sources = self->report->sources;
  guint n_omitted = 0;

  stk_document_heading (&self->doc, 2,
                        sources->len > 1 ? _ ("Threads, with their share of each file")
                                         : _ ("Threads"));
  stk_document_number_column (&self->doc, _ ("Samples"));
  stk_document_number_column (&self->doc, _ ("Time"));
  stk_document_number_column (&self->doc, "%");
  stk_document_column (&self->doc, _ ("Process"));
  stk_document_number_column (&self->doc, _ ("Id"));
  stk_document_column (&self->doc, _ ("Thread"));
  stk_document_column (&self->doc, _ ("Hottest function"));
  if (sources->len == 0)
    n_omitted = add_threads_of (self, 0, self->report->capture->processes->len, n_threads);
  for (guint i = 0; i < sources->len; i++)
    {
      const StkReportSource *source = &g_array_index (sources, StkReportSource, i);

      n_omitted += add_threads_of (self, source->first_process, source->n_processes, n_threads);
    }
  stk_document_end_table (&self->doc);
  stk_page_note_more_threads (self, n_omitted);
}

void
stk_page_note_more_threads (StkPage *self, guint count)
{
  g_return_if_fail (self != NULL);

  if (count > 0)
    stk_document_paragraph (
        &self->doc,
        ngettext ("%u more thread is not shown.", "%u more threads are not shown.", count), count);
}

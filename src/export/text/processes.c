/* Where the time goes, by process. */
#include "export/selection.h"
#include "export/text/sections.h"
#include "model/outcome.h"
#include "model/process-order.h"

#include <glib/gi18n.h>

#define MAX_HEAT_COLUMNS 5
#define ROWS_PER_PROCESS 8
#define MAX_THREADS_PER_PROCESS 24

static const StkRecordedProcess *
get_process (const StkPage *self, const GArray *indices, guint i)
{
  return stk_capture_process (self->report->capture, g_array_index (indices, guint32, i));
}

static void
label_cell (StkPage *self, const StkRecordedProcess *process)
{
  stk_page_text_cell (self, stk_report_get_label (self->report, process));
}

static void
note_selection (StkPage *self, const GArray *shown)
{
  guint n_processes = self->report->capture->processes->len;

  if (shown->len < n_processes)
    stk_document_paragraph (
        &self->doc,
        ngettext ("%u of %u process is shown: those at fault, outliers, and one of each group.",
                  "%u of %u processes are shown: those at fault, outliers, and one of each group.",
                  n_processes),
        shown->len, n_processes);
}

void
stk_section_processes (StkPage *self, guint n_processes)
{
  g_return_if_fail (self != NULL);

  g_autoptr (GArray) shown = stk_select_processes (self->report, n_processes);

  if (self->report->sources->len > 0 || shown->len == 0)
    return;
  stk_document_heading (&self->doc, 2, _ ("Processes"));
  note_selection (self, shown);
  stk_document_column (&self->doc, _ ("Process"));
  stk_document_column (&self->doc, _ ("Id"));
  stk_document_column (&self->doc, _ ("Runtime"));
  stk_document_number_column (&self->doc, _ ("Samples"));
  stk_document_number_column (&self->doc, _ ("Errors"));
  stk_document_number_column (&self->doc, _ ("Rate"));
  stk_document_number_column (&self->doc, _ ("Wall time"));
  stk_document_number_column (&self->doc, _ ("CPU time"));
  stk_document_column (&self->doc, _ ("Outcome"));
  for (guint i = 0; i < shown->len; i++)
    {
      const StkRecordedProcess *process = get_process (self, shown, i);
      g_autofree char *id = stk_recorded_process_dup_id (process);

      label_cell (self, process);
      stk_page_text_cell (self, id);
      stk_page_text_cell (self, process->info->runtime != STK_RUNTIME_UNKNOWN
                                    ? stk_runtime_to_string (process->info->runtime)
                                    : NULL);
      stk_page_weight_cell (self, self->profile->total > 0 ? process->total : -1);
      stk_page_count_cell (self, process->errors);
      stk_page_count_cell (self, process->rate);
      stk_page_seconds_cell (self, process->seconds);
      stk_page_seconds_cell (self, stk_recorded_process_get_cpu_seconds (process));
      stk_page_text_cell (self, stk_outcome_get_label (process->outcome));
    }
  stk_document_end_table (&self->doc);
}

static void
category_cells (StkPage *self, const double *weights, double whole)
{
  for (StkCategory category = 0; category < STK_N_CATEGORIES; category++)
    stk_page_share_cell (self, weights[category], whole);
}

void
stk_section_categories (StkPage *self, guint n_processes)
{
  g_return_if_fail (self != NULL);

  const StkAnalysis *analysis = self->report->analysis;
  g_autoptr (GArray) shown = stk_select_processes (self->report, n_processes);
  gboolean is_whole = shown->len == self->report->capture->processes->len;

  if (self->profile->total == 0 || stk_profile_holds_regions (self->profile)
      || stk_profile_is_dump (self->profile))
    return;
  stk_document_heading (&self->doc, 2, _ ("Time of the working threads, by category"));
  stk_document_column (&self->doc, _ ("Process"));
  for (StkCategory category = 0; category < STK_N_CATEGORIES; category++)
    stk_document_number_column (&self->doc, stk_category_label (category));
  for (guint i = 0; !is_whole && i < MIN (analysis->groups->len, n_processes); i++)
    {
      const StkPeerGroup *group = g_ptr_array_index (analysis->groups, i);

      if (group->members->len < 2)
        continue;
      /* Translators: the placeholder names a group, such as "Ranks 0-63" */
      stk_document_cell (&self->doc, _ ("%s (mean)"), group->label);
      category_cells (self, group->categories, 1);
    }
  for (guint i = 0; i < shown->len; i++)
    {
      const StkRecordedProcess *process = get_process (self, shown, i);
      const StkProcessSummary *summary = &analysis->processes[process->index];

      if (summary->working == 0)
        continue;
      label_cell (self, process);
      category_cells (self, summary->categories, summary->working);
    }
  stk_document_end_table (&self->doc);
}

void
stk_section_imbalance (StkPage *self, guint n_processes)
{
  g_return_if_fail (self != NULL);

  const StkAnalysis *analysis = self->report->analysis;
  const StkHeatMap *map = &analysis->heat_map;
  g_autoptr (GArray) shown = stk_select_processes (self->report, n_processes);
  guint n_columns = MIN (map->functions->len, MAX_HEAT_COLUMNS);

  if (n_columns == 0 || analysis->groups->len == self->report->capture->processes->len)
    return;
  stk_document_heading (&self->doc, 2, _ ("Functions in which the processes differ most"));
  stk_document_column (&self->doc, _ ("Process"));
  for (guint i = 0; i < n_columns; i++)
    stk_document_number_column (&self->doc,
                                stk_function_get_label (stk_profile_function (
                                    self->profile, g_array_index (map->functions, guint32, i))));
  for (guint i = 0; i < shown->len; i++)
    {
      const StkRecordedProcess *process = get_process (self, shown, i);

      if (process->total == 0)
        continue;
      label_cell (self, process);
      for (guint j = 0; j < n_columns; j++)
        stk_page_share_cell (self, map->shares[process->index * map->functions->len + j], 1);
    }
  stk_document_end_table (&self->doc);
}

static void
add_process_threads (StkPage *self, const StkRecordedProcess *process)
{
  g_autoptr (GArray) rows = stk_select_thread_rows (self->report, &self->options->query, process);

  stk_document_column (&self->doc, _ ("Thread"));
  stk_document_number_column (&self->doc, _ ("Id"));
  stk_document_number_column (&self->doc, _ ("Total"));
  stk_document_number_column (&self->doc, _ ("CPU time"));
  stk_document_number_column (&self->doc, _ ("Wait for a core"));
  stk_document_column (&self->doc, _ ("Kind"));
  for (guint i = 0; i < MIN (rows->len, MAX_THREADS_PER_PROCESS); i++)
    {
      const StkThreadRow *row = &g_array_index (rows, StkThreadRow, i);
      const StkThread *thread = row->id != STK_NONE ? stk_profile_thread (self->profile, row->id)
                                                    : NULL;

      stk_page_text_cell (self, thread != NULL ? thread->name : row->clock->name);
      stk_page_count_cell (self, thread != NULL ? thread->tid : row->clock->tid);
      stk_page_weight_cell (self, thread != NULL ? row->weight : -1);
      stk_page_seconds_cell (self, row->clock != NULL ? row->clock->cpu_seconds : -1);
      stk_page_seconds_cell (self, row->clock != NULL ? row->clock->runqueue_seconds : -1);
      stk_page_text_cell (self, thread == NULL ? _ ("not sampled")
                                : row->parked  ? _ ("parked")
                                               : _ ("working"));
    }
  stk_document_end_table (&self->doc);
  stk_page_note_more_threads (self, rows->len - MIN (rows->len, MAX_THREADS_PER_PROCESS));
}

static void
add_process (StkPage *self, const StkRecordedProcess *process)
{
  const StkProcess *info = process->info;
  g_autofree char *command = info->command != NULL ? g_strjoinv (" ", info->command) : NULL;
  g_autoptr (GArray) threads = stk_select_focus (self->report, &self->options->query, process);
  StkQuery query = self->options->query;
  g_autoptr (StkTable) table = NULL;

  query.threads = threads;
  table = stk_table_functions (self->profile, &query);
  stk_document_heading (&self->doc, 3, "%s", stk_report_get_label (self->report, process));
  if (command != NULL)
    stk_document_item (&self->doc, _ ("Command: `%s`"), command);
  if (info->cwd != NULL)
    stk_document_item (&self->doc, _ ("Folder: `%s`"), info->cwd);
  if (info->runtime_prefix != NULL)
    stk_document_item (&self->doc, _ ("Runtime: `%s`"), info->runtime_prefix);
  if (info->container != NULL)
    stk_document_item (&self->doc, _ ("Container: `%s`"), info->container);
  if (process->svg != NULL && self->doc.style != STK_STYLE_HTML)
    stk_document_item (&self->doc, _ ("Flame graph: `%s`"), process->svg);
  add_process_threads (self, process);
  stk_page_rows (self, table, stk_table_count_with_self (table, ROWS_PER_PROCESS), table->total);
}

void
stk_section_each_process (StkPage *self, guint n_processes)
{
  g_return_if_fail (self != NULL);

  g_autoptr (GArray) shown = stk_select_processes (self->report, n_processes);

  if (self->profile->total == 0)
    return;
  stk_document_heading (&self->doc, 2, _ ("Threads and hottest functions of each process"));
  note_selection (self, shown);
  for (guint i = 0; i < shown->len; i++)
    add_process (self, get_process (self, shown, i));
}

/* Which sections each document has. */
#include "base/locale.h"
#include "export/export.h"
#include "export/text/sections.h"
#include "model/process-order.h"

#include <glib/gi18n.h>
#include <math.h>

/* How many processes, rows, stacks and frames a document shows. */
#define FULL_PROCESSES 48
#define FULL_ROWS 20
#define FULL_STACKS 5
#define FULL_DUMP_STACKS 40
#define FULL_FRAMES 40
#define BRIEF_PROCESSES 8
#define BRIEF_ROWS 8
#define BRIEF_STACKS 3
#define BRIEF_FRAMES 12
#define TERMINAL_PROCESSES 16

void
stk_page_init (StkPage *self, StkStyle style, const StkReport *report,
               const StkAnalyzeOptions *options)
{
  static const StkAnalyzeOptions overview = STK_ANALYZE_OPTIONS_INIT;

  g_return_if_fail (self != NULL);
  g_return_if_fail (report != NULL);

  stk_document_init (&self->doc, style);
  self->report = report;
  self->profile = report->capture->profile;
  self->options = options != NULL ? options : &overview;
}

char *
stk_format_amount (StkUnit unit, double weight)
{
  if (unit == STK_UNIT_SAMPLES)
    return g_strdup_printf (
        ngettext ("%.0f sample", "%.0f samples", MIN (round (weight), G_MAXINT)), weight);
  if (weight >= 1 || weight == 0)
    return g_strdup_printf ("%.2f s", weight);
  return weight >= 1e-3 ? g_strdup_printf ("%.1f ms", weight * 1e3)
                        : g_strdup_printf ("%.1f µs", weight * 1e6);
}

void
stk_page_text_cell (StkPage *self, const char *text)
{
  g_return_if_fail (self != NULL);

  stk_document_cell (&self->doc, "%s", text != NULL ? text : "");
}

void
stk_page_seconds_cell (StkPage *self, double seconds)
{
  g_autofree char *text = seconds >= 0 ? g_strdup_printf ("%.2f s", seconds) : NULL;

  g_return_if_fail (self != NULL);

  stk_page_text_cell (self, text);
}

void
stk_page_count_cell (StkPage *self, gint64 count)
{
  g_autofree char *text = count >= 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, count) : NULL;

  g_return_if_fail (self != NULL);

  stk_page_text_cell (self, text);
}

void
stk_page_duration_cell (StkPage *self, double seconds)
{
  g_autofree char *text = seconds >= 0 ? stk_format_amount (STK_UNIT_SECONDS, seconds) : NULL;

  g_return_if_fail (self != NULL);

  stk_page_text_cell (self, text);
}

void
stk_page_weight_cell (StkPage *self, double weight)
{
  g_return_if_fail (self != NULL);

  if (self->profile->unit == STK_UNIT_SECONDS || weight < 0)
    stk_page_duration_cell (self, weight);
  else
    stk_document_cell (&self->doc, weight == round (weight) ? "%.0f" : "%.2f", weight);
}

void
stk_page_share_cell (StkPage *self, double part, double whole)
{
  g_return_if_fail (self != NULL);

  stk_document_cell (&self->doc, "%.1f%%", whole > 0 ? 100 * part / whole : 0);
}

void
stk_page_add_tables (StkPage *self)
{
  g_return_if_fail (self != NULL);

  stk_section_dump (self, FULL_DUMP_STACKS);
  stk_section_categories (self, FULL_PROCESSES);
  stk_section_imbalance (self, FULL_PROCESSES);
  stk_section_files (self);
  stk_section_processes (self, FULL_PROCESSES);
  stk_section_answers (self);
  stk_section_functions (self, TRUE, FULL_ROWS);
  stk_section_stacks (self, FULL_STACKS, FULL_FRAMES);
  stk_section_each_process (self, FULL_PROCESSES);
  stk_section_recording (self);
}

char *
stk_report_to_markdown (const StkReport *self)
{
  StkPage page;

  g_return_val_if_fail (self != NULL, NULL);

  stk_page_init (&page, STK_STYLE_MARKDOWN, self, NULL);
  stk_section_answer (&page);
  stk_section_problems (&page);
  stk_section_figures (&page);
  stk_section_caveats (&page);
  stk_page_add_tables (&page);
  return stk_document_finish (&page.doc);
}

/* Markdown, which tickets render and which still reads as plain text. */
char *
stk_report_to_summary (const StkReport *self, const StkQuery *query)
{
  StkAnalyzeOptions options = STK_ANALYZE_OPTIONS_INIT;
  StkPage page;

  g_return_val_if_fail (self != NULL, NULL);

  if (query != NULL)
    options.query = *query;
  stk_page_init (&page, STK_STYLE_MARKDOWN, self, &options);
  stk_section_answer (&page);
  stk_section_problems (&page);
  stk_section_caveats (&page);
  stk_section_dump (&page, BRIEF_STACKS);
  stk_section_categories (&page, BRIEF_PROCESSES);
  stk_section_range (&page);
  stk_section_functions (&page, TRUE, BRIEF_ROWS);
  stk_section_stacks (&page, BRIEF_STACKS, BRIEF_FRAMES);
  stk_section_recording (&page);
  return stk_document_finish (&page.doc);
}

static void
add_overview (StkPage *page)
{
  const StkAnalyzeOptions *options = page->options;
  guint n_processes = options->all_processes ? G_MAXINT : TERMINAL_PROCESSES;

  stk_section_answer (page);
  stk_section_dump (page, options->top);
  stk_section_files (page);
  stk_section_processes (page, n_processes);
  if (page->report->sources->len > 0 && page->profile->threads->len > 1)
    stk_section_threads (page, options->top);
  if (!options->no_categories && options->categories == NULL && options->query.threads == NULL)
    stk_section_categories (page, n_processes);
  stk_section_answers (page);
  stk_section_functions (page, FALSE, options->top);
  if (!options->query.python_only && stk_profile_is_mixed (page->profile))
    stk_document_paragraph (
        &page->doc,
        _ ("--python-only gives the time of native frames to the Python functions that called them."));
  if (options->all_processes)
    stk_section_each_process (page, n_processes);
}

char *
stk_report_to_text (const StkReport *self, const StkAnalyzeOptions *options)
{
  StkPage page;

  g_return_val_if_fail (self != NULL, NULL);

  stk_page_init (&page, STK_STYLE_TEXT, self, options);
  if (stk_analyze_options_are_specific (page.options))
    stk_section_answers (&page);
  else
    add_overview (&page);
  stk_section_caveats (&page);
  return stk_document_finish (&page.doc);
}

char *
stk_report_to_thread_summary (const StkReport *self, const StkQuery *query)
{
  g_return_val_if_fail (self != NULL, NULL);

  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  g_autoptr (GPtrArray) labels = stk_processes_label (self->capture);
  StkAnalyzeOptions options = { .query = *query };
  StkReport english = *self;
  StkPage page;

  english.labels = labels;
  stk_page_init (&page, STK_STYLE_TEXT, &english, &options);
  stk_document_heading (&page.doc, 1, "%s", self->title);
  stk_section_threads (&page, G_MAXUINT);
  return stk_document_finish (&page.doc);
}

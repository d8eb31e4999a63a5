/* The parts from which report.md, the summary, the HTML page and `analyze` are put together. Each
 * adds its own heading, or nothing when it has nothing to say. */
#pragma once

#include "export/analyze-options.h"
#include "export/document.h"

typedef struct
{
  StkDocument doc;
  const StkReport *report;
  StkProfile *profile;
  const StkAnalyzeOptions *options;
} StkPage;

void stk_page_init (StkPage *self, StkStyle style, const StkReport *report,
                    const StkAnalyzeOptions *options);

/* "1200 samples" or "2.40 s". */
char *stk_format_amount (StkUnit unit, double weight);

/* Cells for the open table. What is unknown (NULL, negative) leaves its cell empty. */
void stk_page_text_cell (StkPage *self, const char *text);
void stk_page_weight_cell (StkPage *self, double weight);
void stk_page_share_cell (StkPage *self, double part, double whole);
void stk_page_count_cell (StkPage *self, gint64 count);
void stk_page_seconds_cell (StkPage *self, double seconds);
void stk_page_duration_cell (StkPage *self, double seconds); /* in s, ms or µs */

void stk_page_note_more_threads (StkPage *self, guint count);

/* The first `n` rows as a table. */
void stk_page_rows (StkPage *self, const StkTable *table, guint n, double whole);

/* The title, the findings, and the processes and hosts that are missing. */
void stk_section_answer (StkPage *self);

/* The same without the title and the verdict. */
void stk_section_after_verdict (StkPage *self);

/* Says so if the tables cover only a range of time. */
void stk_section_range (StkPage *self);
void stk_section_figures (StkPage *self);
void stk_section_dump (StkPage *self, guint n_stacks);
void stk_section_problems (StkPage *self);
void stk_section_caveats (StkPage *self);
void stk_section_recording (StkPage *self);

void stk_section_processes (StkPage *self, guint n_processes);
void stk_section_categories (StkPage *self, guint n_processes);
void stk_section_imbalance (StkPage *self, guint n_processes);
void stk_section_each_process (StkPage *self, guint n_processes);
void stk_section_files (StkPage *self);
void stk_section_threads (StkPage *self, guint n_threads); /* of each file */

/* With `focused`, over the working threads unless the options choose others. */
void stk_section_functions (StkPage *self, gboolean focused, guint n_rows);
void stk_section_stacks (StkPage *self, guint n_stacks, guint max_frames);

/* One section for each option such as --callers. */
void stk_section_answers (StkPage *self);

/* All sections of report.md after the answer and its evidence. */
void stk_page_add_tables (StkPage *self);

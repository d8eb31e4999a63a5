/* A report as a document or a picture. All of these block, and may run in any thread. */
#pragma once

#include "export/analyze-options.h"

typedef enum
{
  STK_EXPORT_SVG,
  STK_EXPORT_PNG,
  STK_EXPORT_PDF,
  STK_EXPORT_HTML, /* the whole report in one file; ignores the query's tree options */
  STK_EXPORT_COLLAPSED,
  STK_EXPORT_SPEEDSCOPE,
  STK_EXPORT_CSV,
  STK_EXPORT_PPROF,
} StkExportFormat;

/* By the names that `convert --to` takes. */
gboolean stk_export_format_from_string (const char *name, StkExportFormat *format);

/* With its dot: ".svg", ".speedscope.json". */
const char *stk_export_format_get_suffix (StkExportFormat format);

/* Writes the part that `query` selects; NULL selects everything. Leaves the stream open. */
gboolean stk_report_export (const StkReport *self, const StkQuery *query, StkExportFormat format,
                            GOutputStream *stream, GCancellable *cancellable, GError **error);

/* The same into a file. After a failure, an earlier file of that name is as it was. */
gboolean stk_report_export_file (const StkReport *self, const StkQuery *query,
                                 StkExportFormat format, GFile *file, GCancellable *cancellable,
                                 GError **error);

/* The text of report.md. */
char *stk_report_to_markdown (const StkReport *self);

/* A page of plain text for a ticket or a language model: "Copy Summary". Its functions and
 * stacks are those of `query`, which may be NULL. */
char *stk_report_to_summary (const StkReport *self, const StkQuery *query);

/* What `analyze` prints: what options such as --callers ask for, or else an overview. */
char *stk_report_to_text (const StkReport *self, const StkAnalyzeOptions *options);

/* The title and a table of the threads, as plain English text. Needs no analysis. */
char *stk_report_to_thread_summary (const StkReport *self, const StkQuery *query);

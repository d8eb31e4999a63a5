/* report.json, which is also what `analyze --json` prints. data/report-schema describes it. */
#pragma once

#include "export/analyze-options.h"

/* `options` may be NULL. Its sentences are those of the report, so open that in the plain locale.
 * Blocks. */
char *stk_report_to_json (const StkReport *self, const StkAnalyzeOptions *options);

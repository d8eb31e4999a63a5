/* report.json, which is also what `analyze --json` prints. data/report-schema describes it. */
#pragma once

#include "base/json.h"
#include "export/analyze-options.h"

/* `options` may be NULL. Its sentences are those of the report, so open that in the plain locale.
 * Blocks. */
char *stk_report_to_json (const StkReport *self, const StkAnalyzeOptions *options);

/* Only `verdict`, `findings` and `not_checked`, as members of the object that is being built. */
void stk_report_add_conclusions (const StkReport *report, JsonBuilder *builder);

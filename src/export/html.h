#pragma once

#include "analysis/summary/report.h"
#include "export/report-diff.h"
#include "model/profile/query.h"

/* One page that needs no other file: the window's answer, flame graphs, and the tables of
 * report.md. In English. */
char *stk_report_to_html (const StkReport *self, const StkQuery *query);

/* Likewise: the change in speed, the largest changes, and the answer of each side. */
char *stk_report_diff_to_html (const StkReportDiff *self);

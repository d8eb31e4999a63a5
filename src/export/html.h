#pragma once

#include "analysis/summary/report.h"
#include "model/profile/query.h"

/* One page that needs no other file: the text of report.md, with flame graphs. In English. */
char *stk_report_to_html (const StkReport *self, const StkQuery *query);

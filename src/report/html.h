#pragma once

#include "profile/query.h"
#include "report/report.h"

/* One page that needs no other file: the text of report.md, with flame graphs. In English. */
char *stk_report_to_html (const StkReport *self, const StkQuery *query);

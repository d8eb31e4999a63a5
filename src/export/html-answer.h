/* The first page of a report in HTML, as the window shows it. */
#pragma once

#include "analysis/summary/report.h"
#include "export/document.h"

/* The verdict, its cost, its picture, its lines of source and what to try. Blocks. */
void stk_html_add_answer (StkDocument *doc, const StkReport *report);

/* "How to Read This": a few lines, and the rest with the report's caveats in a popover. */
#pragma once

#include "analysis/summary/report.h"

#include <adwaita.h>

#define STK_TYPE_GUIDE (stk_guide_get_type ())
G_DECLARE_FINAL_TYPE (StkGuide, stk_guide, STK, GUIDE, AdwBin)

GtkWidget *stk_guide_new (const StkReport *report);

/* "May 4, 14:02 · 4 processes · 12,000 samples · Wall time" */
char *stk_report_dup_subtitle (const StkReport *report);

/* The page that compares two results. It has its own header bar, and uses the actions win.back and
 * win.toast. */
#pragma once

#include "report/report.h"

#include <adwaita.h>

#define STK_TYPE_COMPARE_PAGE (stk_compare_page_get_type ())
G_DECLARE_FINAL_TYPE (StkComparePage, stk_compare_page, STK, COMPARE_PAGE, AdwBin)

/* Takes a reference to each report. */
GtkWidget *stk_compare_page_new (StkReport *before, StkReport *after);

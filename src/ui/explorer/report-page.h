/* The page that shows a result: the answer first, then the views to dig with. It has its own header
 * bar, and uses the actions win.back, win.toast, win.open and win.record-again. */
#pragma once

#include "analysis/summary/report.h"

#include <adwaita.h>

#define STK_TYPE_REPORT_PAGE (stk_report_page_get_type ())
G_DECLARE_FINAL_TYPE (StkReportPage, stk_report_page, STK, REPORT_PAGE, AdwBin)

/* Takes a reference to `report`. */
GtkWidget *stk_report_page_new (StkReport *report);
StkReport *stk_report_page_get_report (StkReportPage *self);

/* Shows a view, such as "source", with a function of another profile selected, if it occurs here.
 */
void stk_report_page_show_function (StkReportPage *self, const char *view,
                                    const StkFunction *function);

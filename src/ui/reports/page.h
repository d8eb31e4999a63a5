/* Lists the saved reports by job, to open, search, title, compare and trash them. It uses the
 * actions win.back, win.open, win.compare and win.toast. */
#pragma once

#include <adwaita.h>

#define STK_TYPE_REPORTS_PAGE (stk_reports_page_get_type ())
G_DECLARE_FINAL_TYPE (StkReportsPage, stk_reports_page, STK, REPORTS_PAGE, AdwBin)

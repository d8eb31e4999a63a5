/* The answer: the first finding in full, what could not be read or recorded, and the other findings
 * on request. Activating a finding activates page.show-finding with its index. */
#pragma once

#include "analysis/summary/report.h"

#include <gtk/gtk.h>

#define STK_TYPE_FINDINGS_PANEL (stk_findings_panel_get_type ())
G_DECLARE_FINAL_TYPE (StkFindingsPanel, stk_findings_panel, STK, FINDINGS_PANEL, GtkWidget)

GtkWidget *stk_findings_panel_new (const StkReport *report);

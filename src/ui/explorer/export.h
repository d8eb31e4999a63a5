/* Takes a result out of the window. The work is done off the main thread, and ends in a toast. */
#pragma once

#include "export/export.h"

#include <gtk/gtk.h>

/* Asks for a file, and saves `view` there as SVG, PNG or PDF, or the report as HTML. A flame graph
 * is saved with all its rows, any other view as it is on screen. */
void stk_export_view (GtkWidget *view, StkReport *report, StkExportFormat format);

/* The same without asking. */
void stk_export_view_to (GtkWidget *view, StkReport *report, StkExportFormat format, GFile *file);

void stk_copy_summary (GtkWidget *widget, StkReport *report);

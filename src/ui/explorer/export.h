/* Takes a result out of the window. The work is done off the main thread, and ends in a toast. */
#pragma once

#include "export/export.h"
#include "export/report-diff.h"

#include <gtk/gtk.h>

/* What the view in front is about. Nothing here is owned. */
typedef struct
{
  StkReport *report;
  const StkQuery *query; /* NULL for the whole report */
  StkReportDiff *diff;   /* NULL unless it shows a comparison */
} StkShown;

/* Asks for a file, and saves `view` there as SVG, PNG or PDF, or what it is about as HTML. A flame
 * graph is saved with all its rows, any other view as it is on screen. */
void stk_export_view (GtkWidget *view, StkShown shown, StkExportFormat format);

/* The same without asking. */
void stk_export_view_to (GtkWidget *view, StkShown shown, StkExportFormat format, GFile *file);

void stk_copy_summary (GtkWidget *widget, StkShown shown);

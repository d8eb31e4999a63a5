/* Finds the saved reports that the window knows of: those in the reports folder, and the recent
 * ones. */
#pragma once

#include "store/saved.h"
#include "ui/explorer/common/worker.h"

#include <gtk/gtk.h>

/* `reports` holds StkSavedReport, the newest first. Take a reference to keep it. */
typedef void (*StkFoundFunc) (gpointer owner, GPtrArray *reports);

StkWorker *stk_report_finder_new (gpointer owner);

/* `also` is one more folder to look in, or NULL. */
void stk_report_finder_search (StkWorker *finder, GFile *also, StkFoundFunc found);

/* Printable: its title if it has one, and its time. */
char *stk_saved_report_dup_name (const StkSavedReport *report);

/* Its name, verdict and note, for a row of a list. */
GtkWidget *stk_saved_report_widget_new (const StkSavedReport *report);

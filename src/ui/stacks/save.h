/* "Save as Report" for dumps and the live view. */
#pragma once

#include "profile/evidence.h"

#include <gtk/gtk.h>

/* Writes into the reports folder and opens the result. If that fails, offers another folder. */
void stk_save_as_report (GtkWidget *page, StkEvidence *evidence, gboolean keep_locals);

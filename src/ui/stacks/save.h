/* "Save as Report" for dumps and the live view. */
#pragma once

#include "model/capture.h"

#include <gtk/gtk.h>

/* Writes into the reports folder and opens the result. If that fails, offers another folder. */
void stk_capture_write_as_report (GtkWidget *page, StkCapture *capture, gboolean keep_locals);

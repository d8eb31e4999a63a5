/* What the window remembers. Main thread only. */
#pragma once

#include "samplers/options.h"

#include <gtk/gtk.h>

GSettings *stk_settings (void);

/* Where new reports go. It may not exist yet. */
char *stk_settings_dup_reports_folder (void);

StkRecordOptions stk_settings_get_record_options (void);

/* FALSE, after an alert over `owner`, for a file whose path cannot be stored. */
gboolean stk_settings_set_path (GtkWidget *owner, const char *key, GFile *file);

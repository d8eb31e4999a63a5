/* What the window remembers. Main thread only. */
#pragma once

#include "capture/options.h"

#include <gio/gio.h>

GSettings *stk_settings (void);

/* Where new reports go. It may not exist yet. */
char *stk_settings_dup_reports_folder (void);

StkRecordOptions stk_settings_get_record_options (void);

/* Does nothing for a file without a local path in UTF-8. */
void stk_settings_set_path (const char *key, GFile *file);

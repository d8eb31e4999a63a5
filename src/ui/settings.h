/* What the window remembers. Main thread only. */
#pragma once

#include <gio/gio.h>

GSettings *stk_settings (void);

/* Where new reports go. It may not exist yet. */
char *stk_settings_dup_reports_folder (void);

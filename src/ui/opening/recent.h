/* The reports and profiles that were opened last. */
#pragma once

#include <gio/gio.h>

void stk_recent_add (GFile *file);

/* Returns GFile, newest first. Some may have been moved or deleted since. */
GPtrArray *stk_recent_list (void);

/* Its base name, printable. */
char *stk_file_dup_label (GFile *file);

/* Some choices must be plain paths, which a file chooser does not promise. */
#pragma once

#include <gtk/gtk.h>

/* The file's path; or NULL, after an alert over `owner`, if it has none in UTF-8. */
const char *stk_require_local_path (GtkWidget *owner, GFile *file);

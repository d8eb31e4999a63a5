/* Some choices must be plain paths, which a file chooser does not promise. */
#pragma once

#include "ui/compat.h"

#include <gtk/gtk.h>

/* The file's path; or NULL, after an alert over `owner`, if it has none in UTF-8. */
const char *stk_require_local_path (GtkWidget *owner, GFile *file);

/* The file chooser portal gives a path in its own file system, where a program on the host cannot
 * be run. This calls `found` with the host's own path for `file`, or with `file` if it has no
 * other.
 */
void stk_find_host_file (GtkWidget *owner, GFile *file, StkChosenFunc found);

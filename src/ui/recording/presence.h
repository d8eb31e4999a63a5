/* What the desktop learns of a recording. */
#pragma once

#include <gtk/gtk.h>

/* Keeps the machine from suspending or logging out. Returns what stk_presence_end() takes. */
guint stk_presence_begin (GtkWindow *window);
void stk_presence_end (guint inhibitor);

/* Notifies, if it took long enough for the user to have turned to another window. */
void stk_presence_announce (GtkWindow *window, const char *name, double seconds, gboolean failed);

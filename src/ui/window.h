/* A stack of pages over the list of jobs. Each page has its own header bar and is dropped when it
 * is left. Pages use the actions win.back, win.toast (plain text) and win.open (a path or URI). */
#pragma once

#include <adwaita.h>

#define STK_TYPE_WINDOW (stk_window_get_type ())
G_DECLARE_FINAL_TYPE (StkWindow, stk_window, STK, WINDOW, AdwApplicationWindow)

StkWindow *stk_window_new (GtkApplication *application);

/* Shows the files as one set. */
void stk_window_open (StkWindow *self, GFile *const *files, guint n_files);

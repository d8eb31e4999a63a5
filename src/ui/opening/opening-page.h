/* Shows progress while files are read, then gives its place to the result, or says what failed.
 * Leaving it cancels the reading. */
#pragma once

#include <adwaita.h>

#define STK_TYPE_OPENING_PAGE (stk_opening_page_get_type ())
G_DECLARE_FINAL_TYPE (StkOpeningPage, stk_opening_page, STK, OPENING_PAGE, AdwBin)

GtkWidget *stk_opening_page_new (GFile *const *files, guint n_files);
GtkWidget *stk_opening_page_new_for_text (const char *text);
GtkWidget *stk_opening_page_new_comparison (GFile *before, GFile *after);

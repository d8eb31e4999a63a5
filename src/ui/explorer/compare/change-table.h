/* The functions that changed, largest change first. Emits "function-selected" (guint function,
 * guint line) for those that the later profile has. */
#pragma once

#include "model/compare/diff.h"

#include <adwaita.h>

#define STK_TYPE_CHANGE_TABLE (stk_change_table_get_type ())
G_DECLARE_FINAL_TYPE (StkChangeTable, stk_change_table, STK, CHANGE_TABLE, AdwBin)

/* Borrows `diff` until the next call. The titles head the columns of its two sides. */
void stk_change_table_set_diff (StkChangeTable *self, const StkDiff *diff, const char *before_title,
                                const char *after_title);

/* Shows the functions that match `search`, with `function` selected. */
void stk_change_table_filter (StkChangeTable *self, const char *search, guint32 function);

/* A sortable table of functions: own and total share, own and total time, calls where they are
 * known, name, file, and states where they are known. It scrolls by itself.
 *
 * Signals: "function-selected" and "function-activated" (guint function, guint line). */
#pragma once

#include "model/profile/table.h"
#include "ui/explorer/common/tints.h"

#include <adwaita.h>

#define STK_TYPE_FUNCTION_TABLE (stk_function_table_get_type ())
G_DECLARE_FINAL_TYPE (StkFunctionTable, stk_function_table, STK, FUNCTION_TABLE, AdwBin)

GtkWidget *stk_function_table_new (void);

/* For a side pane: only the name and the own or the total share, of the functions that have one.
 * `label` is for screen readers. */
GtkWidget *stk_function_table_new_compact (const char *label, gboolean by_total);

/* Takes a reference to `profile` and copies the rows of `table`; NULL for both empties it. The
 * order, the selected function and the scroll position stay. */
void stk_function_table_set_table (StkFunctionTable *self, StkProfile *profile,
                                   const StkTable *table);

/* The next table takes its swatches from these. May be NULL. */
void stk_function_table_set_tints (StkFunctionTable *self, StkTints *tints);

/* Shows only the functions whose name or file holds `text`. NULL or "" shows all. */
void stk_function_table_set_search (StkFunctionTable *self, const char *text);

/* STK_NONE selects none. A compact table does not scroll to it. */
void stk_function_table_select (StkFunctionTable *self, guint32 function);

/* What it says when the table has no rows. */
void stk_function_table_set_placeholder (StkFunctionTable *self, const char *text);

/* The bar under the list: how much is selected, and what can be done with it. */
#pragma once

#include <adwaita.h>

#define STK_TYPE_SELECTION_BAR (stk_selection_bar_get_type ())
G_DECLARE_FINAL_TYPE (StkSelectionBar, stk_selection_bar, STK, SELECTION_BAR, AdwBin)

void stk_selection_bar_set_count (StkSelectionBar *self, guint n_processes);

/* Asks for two reports or profiles, at first the two most recent, and does win.compare. */
#pragma once

#include <adwaita.h>

#define STK_TYPE_COMPARE_DIALOG (stk_compare_dialog_get_type ())
G_DECLARE_FINAL_TYPE (StkCompareDialog, stk_compare_dialog, STK, COMPARE_DIALOG, AdwWindow)

void stk_ask_comparison (GtkWindow *parent);

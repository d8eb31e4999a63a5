/* Asks for a report's title and note, and writes them into its folder. Emits "saved". */
#pragma once

#include "store/saved.h"

#include <adwaita.h>

#define STK_TYPE_NOTES_DIALOG (stk_notes_dialog_get_type ())
G_DECLARE_FINAL_TYPE (StkNotesDialog, stk_notes_dialog, STK, NOTES_DIALOG, AdwWindow)

GtkWindow *stk_notes_dialog_new (GtkWindow *parent, const StkSavedReport *report);

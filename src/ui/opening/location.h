/* Asks for a location to open, such as a prefix in S3. */
#pragma once

#include <adwaita.h>

#define STK_TYPE_LOCATION_DIALOG (stk_location_dialog_get_type ())
G_DECLARE_FINAL_TYPE (StkLocationDialog, stk_location_dialog, STK, LOCATION_DIALOG, AdwWindow)

/* The answer goes to the action "win.open" of `window`. */
void stk_ask_location (GtkWindow *window);

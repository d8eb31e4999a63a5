/* Asks for a command to run under py-spy, and the folder to run it in. */
#pragma once

#include <adwaita.h>

#define STK_TYPE_COMMAND_DIALOG (stk_command_dialog_get_type ())
G_DECLARE_FINAL_TYPE (StkCommandDialog, stk_command_dialog, STK, COMMAND_DIALOG, AdwWindow)

typedef void (*StkCommandFunc) (GtkWindow *parent, const char *const *argv, const char *folder);

void stk_ask_command (GtkWindow *parent, StkCommandFunc chosen);

/* The same, starting from the masked command of a report. `folder` may be NULL. */
void stk_ask_command_again (GtkWindow *parent, const char *const *masked, const char *folder,
                            StkCommandFunc chosen);

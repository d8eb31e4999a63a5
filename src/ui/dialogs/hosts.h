/* The places that are listed, each with its state. Additions and removals are remembered. */
#pragma once

#include "host/fleet/fleet.h"

#include <adwaita.h>

#define STK_TYPE_HOSTS_DIALOG (stk_hosts_dialog_get_type ())
G_DECLARE_FINAL_TYPE (StkHostsDialog, stk_hosts_dialog, STK, HOSTS_DIALOG, AdwWindow)

void stk_show_hosts (GtkWindow *parent, StkFleet *fleet);

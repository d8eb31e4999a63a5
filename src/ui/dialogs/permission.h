/* Explains why attaching would be refused, then offers the ways that help. */
#pragma once

#include "host/fleet/fleet.h"
#include "record/targets.h"

#include <adwaita.h>

#define STK_TYPE_PERMISSION_DIALOG (stk_permission_dialog_get_type ())
G_DECLARE_FINAL_TYPE (StkPermissionDialog, stk_permission_dialog, STK, PERMISSION_DIALOG, AdwWindow)

typedef void (*StkPermittedFunc) (GtkWindow *parent, StkTargets *targets);

/* Calls `permitted` (may be NULL) once nothing stands in the way, which may be at once, and not at
 * all if the user gives up. It gets the targets as the latest listing knows them. */
void stk_ask_permission (GtkWindow *parent, StkFleet *fleet, StkTargets *targets,
                         StkPermittedFunc permitted);

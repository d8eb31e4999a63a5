/* Takes the stacks of the chosen processes and shows them. */
#pragma once

#include "host/fleet/fleet.h"
#include "record/targets.h"

#include <adwaita.h>

#define STK_TYPE_DUMP_PAGE (stk_dump_page_get_type ())
G_DECLARE_FINAL_TYPE (StkDumpPage, stk_dump_page, STK, DUMP_PAGE, AdwBin)

GtkWidget *stk_dump_page_new (StkFleet *fleet, StkTargets *targets);

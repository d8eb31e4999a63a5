/* Watches the chosen processes: a table of functions and a flame graph that keep updating. */
#pragma once

#include "record/live/live.h"

#include <adwaita.h>

#define STK_TYPE_LIVE_PAGE (stk_live_page_get_type ())
G_DECLARE_FINAL_TYPE (StkLivePage, stk_live_page, STK, LIVE_PAGE, AdwBin)

GtkWidget *stk_live_page_new (StkFleet *fleet, StkTargets *targets,
                              const StkRecordOptions *options);

/* One column for each sampled process: its time by category, over its share in each function. */
#pragma once

#include "ui/explorer/common/canvas.h"
#include "ui/explorer/exploration.h"

#define STK_TYPE_HEAT_VIEW (stk_heat_view_get_type ())
G_DECLARE_FINAL_TYPE (StkHeatView, stk_heat_view, STK, HEAT_VIEW, StkCanvas)

GtkWidget *stk_heat_view_new (StkExploration *exploration);

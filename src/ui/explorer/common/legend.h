/* Says what the colours of a graph mean, as far as there is room. */
#pragma once

#include <gtk/gtk.h>

typedef enum
{
  STK_LEGEND_PACKAGES,
  STK_LEGEND_CATEGORIES,
  STK_LEGEND_CHANGES,
} StkLegendKind;

#define STK_TYPE_LEGEND (stk_legend_get_type ())
G_DECLARE_FINAL_TYPE (StkLegend, stk_legend, STK, LEGEND, GtkWidget)

void stk_legend_set_kind (StkLegend *self, StkLegendKind kind);

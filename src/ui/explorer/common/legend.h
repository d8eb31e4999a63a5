/* Says what the colours of a graph mean, on as many lines as that takes. */
#pragma once

#include "analysis/summary/picture/picture.h"
#include "ui/explorer/common/tints.h"

#include <gtk/gtk.h>

typedef enum
{
  STK_LEGEND_PACKAGES = STK_COLOUR_BY_PACKAGE,
  STK_LEGEND_CATEGORIES = STK_COLOUR_BY_CATEGORY,
  STK_LEGEND_STATES = STK_COLOUR_BY_STATE,
  STK_LEGEND_CHANGES,
} StkLegendKind;

#define STK_TYPE_LEGEND (stk_legend_get_type ())
G_DECLARE_FINAL_TYPE (StkLegend, stk_legend, STK, LEGEND, GtkWidget)

/* It starts with that of packages. */
void stk_legend_set_kind (StkLegend *self, StkLegendKind kind);

/* Only the states that occur in the profile. */
void stk_legend_set_states (StkLegend *self, const StkProfile *profile);
void stk_legend_set_picture (StkLegend *self, const StkPicture *picture);

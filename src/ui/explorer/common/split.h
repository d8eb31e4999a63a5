/* Shows its second child beside the first where there is room, and under it where there is not. */
#pragma once

#include <gtk/gtk.h>

#define STK_TYPE_SPLIT (stk_split_get_type ())
G_DECLARE_FINAL_TYPE (StkSplit, stk_split, STK, SPLIT, GtkWidget)

/* They stand side by side from the width `threshold` on. `aside` gets `share` of the room. */
GtkWidget *stk_split_new (GtkWidget *content, GtkWidget *aside, int threshold, double share);

/* Flame graph geometry and colours, shared by the widget and the SVG writer. */
#pragma once

#include "model/profile/tree.h"

typedef struct
{
  guint32 node;
  guint32 depth;
  double x;
  double width;
} StkFlameBox;

/* The boxes (StkFlameBox) of rows first_row to last_row when `focus` fills `width`, row by row from
 * the left. Its callers fill the width too. Boxes under `min_width` are left out, and the cost
 * depends on the boxes that remain, not on the size of the tree. */
GArray *stk_flame_layout (const StkTree *tree, guint32 focus, double width, double min_width,
                          guint32 first_row, guint32 last_row);

/* 0xRRGGBB. Own code is warm and libraries are cool, one hue to a package; native code is grey.
 * Light fills take black text and dark ones white. `function` is NULL for the root. */
guint32 stk_flame_colour (const StkFunction *function, gboolean dark);

/* For a differential graph: blue at -1, neutral at 0, orange at 1. */
guint32 stk_flame_change_colour (double change, gboolean dark);

/* The hues of Okabe and Ito, which can be told apart with any kind of colour blindness. */
guint32 stk_flame_state_colour (StkState state, gboolean dark);

/* The drawn part of a flame graph, for the pointer and the keyboard.
 *
 * Signals: "zoomed", "pointed" when the node under the pointer or the cursor changes, and
 * "frame-picked" (guint function, guint line) when the user chooses a frame. */
#pragma once

#include "ui/explorer/common/canvas.h"
#include "ui/explorer/flame/picture.h"

#define STK_TYPE_FLAME_GRAPH (stk_flame_graph_get_type ())
G_DECLARE_FINAL_TYPE (StkFlameGraph, stk_flame_graph, STK, FLAME_GRAPH, StkCanvas)

/* Its `tree` is NULL while the graph is empty. */
const StkFlamePicture *stk_flame_graph_get_picture (StkFlameGraph *self);

/* Takes `changes`, which may be NULL, and a reference to `tree`. */
void stk_flame_graph_set_tree (StkFlameGraph *self, StkTree *tree, StkChange *changes,
                               StkDiffBasis basis);

/* Takes `matches` over; NULL ends the search. */
void stk_flame_graph_set_matches (StkFlameGraph *self, guint8 *matches);

/* For the present tree only; NULL colours it by package. */
void stk_flame_graph_set_tints (StkFlameGraph *self, StkTints *tints);

/* Rows grow taller, up to a limit, where the graph would leave room empty. */
int stk_flame_graph_get_row_height (StkFlameGraph *self);

void stk_flame_graph_set_root_at_bottom (StkFlameGraph *self, gboolean root_at_bottom);
gboolean stk_flame_graph_get_root_at_bottom (StkFlameGraph *self);

guint32 stk_flame_graph_get_zoom (StkFlameGraph *self);
void stk_flame_graph_zoom (StkFlameGraph *self, guint32 node);

/* The node that the keyboard is on. */
guint32 stk_flame_graph_get_cursor (StkFlameGraph *self);

/* The node under the pointer, or else the cursor. */
guint32 stk_flame_graph_get_pointed (StkFlameGraph *self);

/* Outlines every frame of `function`, and brings the widest into view. STK_NONE outlines none. */
void stk_flame_graph_select_function (StkFlameGraph *self, guint32 function);

void stk_flame_graph_set_menu (StkFlameGraph *self, GMenuModel *menu);

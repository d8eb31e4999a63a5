/* An interactive flame graph with its breadcrumbs and status line. It scrolls by itself. */
#pragma once

#include "ui/explorer/common/legend.h"
#include "ui/explorer/flame/flame-graph.h"

#include <adwaita.h>

#define STK_TYPE_FLAME_VIEW (stk_flame_view_get_type ())
G_DECLARE_FINAL_TYPE (StkFlameView, stk_flame_view, STK, FLAME_VIEW, AdwBin)

GtkWidget *stk_flame_view_new (void);

/* Takes a reference; NULL empties the view. The zoom stays on the same path of names. */
void stk_flame_view_set_tree (StkFlameView *self, StkTree *tree);

/* Highlights the functions whose name or file holds `text`. NULL or "" ends the search. */
void stk_flame_view_set_search (StkFlameView *self, const char *text);

/* A differential graph. Takes `changes`, one for each node, and a reference to `tree`. */
void stk_flame_view_set_changes (StkFlameView *self, StkTree *tree, StkChange *changes,
                                 StkDiffBasis basis);

void stk_flame_view_set_legend (StkFlameView *self, StkLegendKind kind);

/* Adds a frame's source and callers to its menu. They activate page.show with a view's name. */
void stk_flame_view_add_links (StkFlameView *self);

StkFlameGraph *stk_flame_view_get_graph (StkFlameView *self);

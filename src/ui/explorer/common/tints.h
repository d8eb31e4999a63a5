/* The colours of a tree's nodes and functions, when they go by category or by state. */
#pragma once

#include "analysis/summary/categories.h"

typedef enum
{
  STK_COLOUR_BY_PACKAGE,
  STK_COLOUR_BY_CATEGORY,
  STK_COLOUR_BY_STATE,
} StkColouring;

typedef struct StkTints StkTints;

/* For a tree that was made with `query`. NULL by package, which needs none. Blocks. */
StkTints *stk_tints_new (const StkAnalysis *analysis, const StkTree *tree, const StkQuery *query,
                         StkColouring colouring);
void stk_tints_unref (StkTints *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkTints, stk_tints_unref)

/* As g_set_object(). */
void stk_tints_set (StkTints **slot, StkTints *tints);

/* By the category or state in which it spends most time. */
guint32 stk_tints_get_node_colour (const StkTints *self, guint32 node, gboolean dark);
guint32 stk_tints_get_function_colour (const StkTints *self, guint32 function, gboolean dark);

/* The node's weight in each state; NULL unless the colours go by state. */
const double *stk_tints_get_states (const StkTints *self, guint32 node);

/* What the node's colour stands for. */
char *stk_tints_describe (const StkTints *self, guint32 node);

/* The category of each stack. Every figure and colour by category comes from here. */
#pragma once

#include "analysis/summary/analysis.h"
#include "model/profile/tree.h"

/* Of the time that a thread spent with `node` as its whole stack. It depends on the thread, since
 * only the thread's CPU time tells that a line such as time.sleep() waits. */
StkCategory stk_categories_of_stack (const StkAnalysis *analysis, guint32 thread, StkStack stack);

/* Of `node` as a caller of other frames. */
StkCategory stk_categories_of_caller (const StkAnalysis *analysis, guint32 node);

/* A StkCategory byte for each node of a tree that was made with `query`: the category in which it
 * spends most of its time. Keep it off the main loop. */
GBytes *stk_categories_of_nodes (const StkAnalysis *analysis, const StkTree *tree,
                                 const StkQuery *query);

/* The same for each function of the profile. */
GBytes *stk_categories_of_functions (const StkTree *tree, GBytes *of_nodes);

StkCategory stk_categories_get (GBytes *categories, guint32 index);

typedef struct
{
  double of[STK_N_STATES];
} StkStateWeights;

/* For each node of a tree that was made with `query`: its total, split by state. Keep it off the
 * main loop. */
StkStateWeights *stk_states_of_nodes (const StkTree *tree, const StkQuery *query);

/* The categories of time in a call tree, for views that take their colours from them. */
#pragma once

#include "analysis/classify/meanings.h"
#include "model/profile/tree.h"

/* A StkCategory byte for each node. */
GBytes *stk_categories_of_nodes (const StkTree *tree, gboolean inverted);

/* A byte for each function of the profile: the category in which it spends most of its time. */
GBytes *stk_categories_of_functions (const StkTree *tree, GBytes *of_nodes);

StkCategory stk_categories_get (GBytes *categories, guint32 index);

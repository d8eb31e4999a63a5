/* A call tree made from a profile: what flame graphs and tree views show. Read-only and shared. */
#pragma once

#include "model/profile/query.h"

typedef struct
{
  StkFrame frame; /* function STK_NONE at the root; line 0 unless by_line */
  guint32 parent;
  guint32 first_child; /* children are adjacent, ordered by name */
  guint32 n_children;
  guint32 depth;
  double start; /* weight to the left of this node, from the root's left edge */
  double total;
  double self;
  guint64 calls;
} StkTreeNode;

typedef struct
{
  StkProfile *profile;
  StkTreeNode *nodes; /* row by row, each row from left to right; nodes[STK_ROOT] is "all" */
  guint32 n_nodes;
  guint32 *rows; /* the first node of each depth, then n_nodes */
  guint32 n_rows;
} StkTree;

StkTree *stk_tree_new (StkProfile *profile, const StkQuery *query);
StkTree *stk_tree_ref (StkTree *self);
void stk_tree_unref (StkTree *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkTree, stk_tree_unref)

/* "all" for the root, else as stk_profile_format_frame(). */
char *stk_tree_format_node (const StkTree *self, guint32 node);

/* The last of the nodes `first` to `end` - 1, all in one row, that starts at or before `offset`;
 * `first` if none does. */
guint32 stk_tree_find_start (const StkTree *self, guint32 first, guint32 end, double offset);

/* The node in row `depth` that covers the weight `offset`, or STK_NONE. */
guint32 stk_tree_node_at (const StkTree *self, guint32 depth, double offset);

/* The deepest node on the path of names that leads to `node` in `other`. It keeps a zoom when the
 * tree is made anew. */
guint32 stk_tree_follow (const StkTree *self, const StkTree *other, guint32 node);

/* One byte per function: whether its name or file holds `text`, in any case. */
guint8 *stk_profile_search (const StkProfile *profile, const char *text);

/* The weight under matching frames within `node`; nested matches count once. */
double stk_tree_matched_weight (const StkTree *self, guint32 node, const guint8 *matches);

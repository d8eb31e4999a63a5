/* Keeps threads apart in formats that have only stacks. */
#pragma once

#include "model/profile/tree.h"

/* The tree of `query`, below py-spy's `process` and `thread` frames where the profile knows those.
 * With `query` NULL, frames are by line. */
StkTree *stk_tree_new_marked (StkProfile *profile, const StkQuery *query);

gboolean stk_function_is_mark (const StkFunction *function);

/* The stacks (StkStack) that `query` selects in one thread. */
GArray *stk_query_select_thread (const StkQuery *query, const StkProfile *profile, guint32 thread);

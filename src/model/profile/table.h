/* Tables of functions. Lines are merged, and a recursive function counts once per stack. */
#pragma once

#include "model/profile/query.h"

typedef struct
{
  guint32 function;
  guint32 line; /* the line asked for by stk_table_lines(); else the one with most weight, or 0 */
  double self;
  double total;
  guint64 calls;               /* 0 when the format does not say */
  double states[STK_N_STATES]; /* `self`, split up */
} StkRow;

typedef struct
{
  GArray *rows; /* StkRow, by self, then total, then name */
  double total; /* of all selected stacks, those without frames too */
} StkTable;

void stk_table_free (StkTable *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkTable, stk_table_free)

StkTable *stk_table_functions (const StkProfile *profile, const StkQuery *query);

/* Each function counts as the one that `heads` gives for it. */
StkTable *stk_table_joined_functions (const StkProfile *profile, const StkQuery *query,
                                      const guint32 *heads);

/* A row's `total` is the weight that passes between it and `function`; its `self` is the part of
 * that in which the callee was the leaf. */
StkTable *stk_table_callers (const StkProfile *profile, const StkQuery *query, guint32 function);
StkTable *stk_table_callees (const StkProfile *profile, const StkQuery *query, guint32 function);

/* One row for each line of `file` that has weight. */
StkTable *stk_table_lines (const StkProfile *profile, const StkQuery *query, const char *file);

/* Keeps the top `n` by self and the top `n` by total, still sorted by self. */
void stk_table_keep_top (StkTable *self, guint n);

/* The distinct stacks (StkStack) over the selected threads, heaviest first. Stacks that differ only
 * in dropped frames are one; `node` is one of them. */
GArray *stk_table_stacks (const StkProfile *profile, const StkQuery *query);

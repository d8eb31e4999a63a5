/* Which part of a profile a tree or table covers, and how. All zeroes, or NULL, mean everything. */
#pragma once

#include "model/profile/profile.h"

typedef struct
{
  GArray *threads; /* guint32 thread ids; NULL for all */
  double from, to; /* a range of the time axis, if from < to */

  /* The time of a dropped frame goes to the nearest caller that is kept. */
  gboolean python_only;
  gboolean hide_libraries;

  /* For trees only. */
  gboolean by_line;
  gboolean inverted;
  gboolean fold_recursion;
  gboolean fold_launchers; /* a stack starts at its first frame of the user's own, if it has one */
} StkQuery;

/* A copy holds a reference to `threads`, so that it can go to a worker thread. */
StkQuery *stk_query_copy (const StkQuery *self);
void stk_query_free (StkQuery *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkQuery, stk_query_free)

gboolean stk_query_keeps (const StkQuery *self, const StkFunction *function);

/* For each node of the profile, its caller in a tree. NULL if all have their parent for one. */
guint32 *stk_query_find_callers (const StkQuery *self, const StkProfile *profile);

/* The ids (guint32) of the chosen threads. */
GArray *stk_query_select_threads (const StkQuery *self, const StkProfile *profile);

/* The index of the first of a thread's spans that ends after `time`. */
guint stk_spans_find (const GArray *spans, double time);

/* The stacks (StkStack) of the chosen threads and time. A node may come more than once. */
GArray *stk_query_select_stacks (const StkQuery *self, const StkProfile *profile);

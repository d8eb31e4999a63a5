/* The options of `analyze`, and the results that take more than a table of the profile. */
#pragma once

#include "analysis/summary/report.h"
#include "base/json.h"
#include "model/profile/table.h"
#include "model/profile/tree.h"

#define STK_DEFAULT_TOP 30
#define STK_DEFAULT_DEPTH 5

/* Nothing here is owned. */
typedef struct
{
  StkQuery query;
  guint top;   /* rows of a table */
  guint depth; /* frames of a call path; 0 for all */
  gboolean by_total;
  gboolean all_processes; /* describe each one, however long that gets */
  gboolean no_categories;

  gboolean list_threads;
  gboolean full;
  gboolean tree;
  const char *callers;
  const char *call_graph;
  const char *lines; /* the end of a file's path */
  GStrv inclusive;
  JsonObject *categories; /* from stk_function_groups_load() */
} StkAnalyzeOptions;

#define STK_ANALYZE_OPTIONS_INIT                                                                   \
  {                                                                                                \
    .top = STK_DEFAULT_TOP, .depth = STK_DEFAULT_DEPTH                                             \
  }

/* Whether an option such as --callers asks for something other than the overview. */
gboolean stk_analyze_options_are_specific (const StkAnalyzeOptions *self);

/* The rows of the functions that have one of these names, in the order of the names. */
StkTable *stk_answer_named (const StkProfile *profile, const StkQuery *query,
                            const char *const *names);

/* The lines of the files whose paths end in `options->lines`, heaviest first. */
StkTable *stk_answer_lines (const StkProfile *profile, const StkAnalyzeOptions *options);

typedef struct
{
  GArray *frames; /* StkFrame, outermost first */
  double weight;
} StkCallPath;

/* Each gives StkCallPath, heaviest first. Callers end, and callees start, with the function `name`.
 */
GArray *stk_answer_callers (const StkProfile *profile, const StkAnalyzeOptions *options,
                            const char *name);
GArray *stk_answer_callees (const StkProfile *profile, const StkAnalyzeOptions *options,
                            const char *name);

/* The `n` heaviest whole stacks. */
GArray *stk_answer_stacks (const StkProfile *profile, const StkQuery *query, guint n);

/* The nodes (guint32) of `tree` from the top down, each followed by its callees, heaviest first.
 * Of a large tree only the heaviest are kept, a few times `options->top`. */
GArray *stk_answer_outline (const StkTree *tree, const StkAnalyzeOptions *options);

/* Whether its frames are regions that the user marked, which are best read as a tree. */
gboolean stk_profile_holds_regions (const StkProfile *profile);

void stk_table_sort_by_total (StkTable *table);

/* How many of the first `n` rows have time of their own. */
guint stk_table_count_with_self (const StkTable *table, guint n);

/* "samples" or "seconds". */
const char *stk_unit_to_string (StkUnit unit);

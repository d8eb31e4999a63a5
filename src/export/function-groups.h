/* The user's own grouping of functions, for `analyze --categories`. */
#pragma once

#include "export/analyze-options.h"

/* A file of the form {"category": ["function", ...]}. */
JsonNode *stk_function_groups_load (GFile *file, GError **error);

typedef struct
{
  const char *name; /* NULL for the functions that are in no category */
  double self;
} StkFunctionGroupRow;

/* StkFunctionGroupRow, heaviest first. */
GArray *stk_answer_function_groups (const StkProfile *profile, const StkAnalyzeOptions *options);

/* The names in `categories` that no function of the profile has. The strings are not owned. */
GPtrArray *stk_function_groups_find_unused (JsonObject *categories, const StkProfile *profile);

/* The user's own grouping of functions, for `analyze --categories`. */
#pragma once

#include "report/questions.h"

/* A file of the form {"category": ["function", ...]}. */
JsonNode *stk_categories_load (GFile *file, GError **error);

typedef struct
{
  const char *name; /* NULL for the functions that are in no category */
  double self;
} StkCategoryRow;

/* StkCategoryRow, heaviest first. */
GArray *stk_answer_categories (const StkProfile *profile, const StkQuestions *questions);

/* The names in `categories` that no function of the profile has. The strings are not owned. */
GPtrArray *stk_categories_find_unused (JsonObject *categories, const StkProfile *profile);

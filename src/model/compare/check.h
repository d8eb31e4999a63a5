/* Whether a comparison shows a regression. */
#pragma once

#include "model/compare/speed.h"

typedef struct
{
  gboolean passed;
  GPtrArray *regressions; /* StkDiffRow of the diff; may be empty though the whole is too slow */
  gboolean by_total;      /* they are past the limit only with what they call */
} StkCheck;

/* `limit` is how much longer the same work may take, in percent. `diff` is NULL to judge speed
 * alone. */
StkCheck *stk_check_new (const StkSpeed *speed, const StkDiff *diff, double limit);
void stk_check_free (StkCheck *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkCheck, stk_check_free)

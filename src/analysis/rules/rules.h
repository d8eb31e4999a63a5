/* Runs every rule that has its evidence. */
#pragma once

#include "analysis/rules/finding.h"

typedef struct
{
  const StkRule *rule;
  const char *reason; /* a static, translated sentence */
} StkNotChecked;

/* Returns the findings (StkFinding), the most important first. Appends a StkNotChecked to
 * `not_checked` for each rule that could not run. */
GPtrArray *stk_rules_run (StkActivity *activity, GArray *not_checked);

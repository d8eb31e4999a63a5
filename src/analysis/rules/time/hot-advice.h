/* The next step for a function that takes much of the time. */
#pragma once

#include "analysis/rules/finding-builder.h"

/* `weight` is the function's, and `in_library` says that most of it is in what it calls. */
const char *stk_choose_hot_advice (const StkActivity *activity, const StkFinding *finding,
                                   double weight, gboolean in_library);

/* What a result has to say beside its findings. Each list holds at most 20 sentences, then a count
 * of the rest. */
#pragma once

#include "analysis/summary/report.h"

/* The processes that failed, those with one cause together, and then the lost hosts. */
GPtrArray *stk_notices_list_failures (const StkReport *report);

/* What was wrong with the files, the user's table of meanings included, and what is missing
 * because only one sampler worked. */
GPtrArray *stk_notices_list_problems (const StkReport *report);

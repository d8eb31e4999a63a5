/* Finds the impasses of a job, each by its root. */
#pragma once

#include "analysis/rules/standstill/impasse.h"

/* StkImpasse, from the processes that no rule has explained. */
GArray *stk_impasses_find (StkWaitGraph *graph);

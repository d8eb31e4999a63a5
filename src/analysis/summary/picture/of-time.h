/* Pictures from samples and counters. Each may come without rows. */
#pragma once

#include "analysis/summary/analysis.h"
#include "analysis/summary/picture/picture.h"

/* The functions that take most of the working time. `finding` may be NULL. */
StkPicture *stk_picture_of_functions (const StkAnalysis *analysis, const StkFinding *finding);

/* The states of the finding's threads. */
StkPicture *stk_picture_of_threads (const StkAnalysis *analysis, const StkFinding *finding);

StkPicture *stk_picture_of_memory (const StkAnalysis *analysis, const StkFinding *finding);

/* The picture that sets the processes at fault beside their peers. */
#pragma once

#include "analysis/summary/analysis.h"
#include "analysis/summary/picture/picture.h"

/* A bar for each process, or for like ones together. It has no rows without a function at fault. */
StkPicture *stk_picture_of_steps (const StkAnalysis *analysis, const StkFinding *finding);

/* Pictures of a job that stands still. Each may come without rows. */
#pragma once

#include "analysis/summary/analysis.h"
#include "analysis/summary/picture/picture.h"

/* It has no rows for a chain of one link. */
StkPicture *stk_picture_of_chain (const StkFinding *finding);

/* From the dumps, with the threads and tasks at the finding's line first. `finding` may be NULL. */
StkPicture *stk_picture_of_places (const StkAnalysis *analysis, const StkFinding *finding);

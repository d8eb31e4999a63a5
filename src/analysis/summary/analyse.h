/* From a capture to its analysis: the activity, then the rules, then the overview. */
#pragma once

#include "analysis/summary/analysis.h"

/* Takes time in proportion to the capture, so keep it off the main loop. It cannot fail. The
 * result holds a reference to `capture`, and is read-only. */
StkAnalysis *stk_analyse (StkCapture *capture);

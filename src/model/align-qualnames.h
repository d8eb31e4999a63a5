/* Makes the names of functions comparable between processes that different tools recorded. */
#pragma once

#include "model/capture.h"

/* If only some processes have qualified names, functions that the others ran too go back to their
 * bare names. Otherwise peers would seem to run different code. Then it aligns their first lines
 * too. It may replace the profile. */
void stk_capture_align_qualnames (StkCapture *self);

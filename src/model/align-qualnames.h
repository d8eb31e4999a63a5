/* Makes the names of functions comparable between processes that different tools recorded. */
#pragma once

#include "model/capture.h"

/* Where only some processes have qualified names, they lose those of the functions that the others
 * ran too. Otherwise peers would seem to run different code. It may replace the profile. */
void stk_capture_align_qualnames (StkCapture *self);

/* Makes functions comparable between processes that disagree on where they begin. */
#pragma once

#include "model/capture.h"

/* Functions with one label and file stay apart only if one process ran several of them, and all
 * know their first lines. Otherwise they may be one function, which another sampler has seen, or
 * which has moved in another host's copy of the file. It may replace the profile. */
void stk_capture_align_first_lines (StkCapture *self);

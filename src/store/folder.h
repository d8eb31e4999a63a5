/* Reads a report folder. report.md and report.json are derived, and never read. */
#pragma once

#include "store/open-context.h"

/* All that can be read of it, which may be nothing. */
StkCapture *stk_read_folder (StkOpenContext *context, GFile *folder);

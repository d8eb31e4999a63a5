#pragma once

#include "analysis/summary/stack-groups.h"

/* What `dump --json` prints. `folder` is where it was saved, or NULL. */
char *stk_dump_json (StkCapture *capture, const char *folder);

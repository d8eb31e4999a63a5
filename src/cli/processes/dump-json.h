#pragma once

#include "findings/stack-groups.h"

/* What `dump --json` prints. `folder` is where it was saved, or NULL. */
char *stk_dump_json (StkEvidence *evidence, const char *folder);

/* Whether a file on this computer is the one that ran. A profile holds only its name. */
#pragma once

#include "analysis/summary/report.h"
#include "model/profile/query.h"

#include <sys/stat.h>

/* A sentence on why the file `name`, which `about` describes, may not be what the threads of
 * `query` ran; NULL if it is. */
const char *stk_source_find_doubt (const StkReport *report, const StkQuery *query, const char *name,
                                   const struct stat *about);

/* Shows a large job in a few rows. */
#pragma once

#include "analysis/summary/analysis.h"

/* A GArray of process indices (guint32) for each row. Outliers stand alone, first in their group.
 * The other members share a row, and those without samples another, unless the group has at most
 * `most_apart` members. */
GPtrArray *stk_like_processes_list (const StkAnalysis *analysis, guint most_apart);

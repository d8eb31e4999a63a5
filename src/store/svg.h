/* Finds the flame graph of one process of a report. */
#pragma once

#include "analysis/summary/report.h"

/* The SVG file that the process has in raw/ or was imported from; no link is followed out of the
 * folder. Without such a file, one drawn from its samples. Blocks. */
GBytes *stk_report_load_svg (const StkReport *self, const StkRecordedProcess *process,
                             GCancellable *cancellable, GError **error);

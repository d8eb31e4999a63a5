/* How the processes of a report are ordered and named. */
#pragma once

#include "model/capture.h"

/* The positions (guint) of `info` in the order of a report: by rank, then host and pid, with
 * workers right after the process that they work for. */
GArray *stk_processes_order (const GPtrArray *info);

/* One label for each process, in the calling thread's locale. */
GPtrArray *stk_processes_label (const StkCapture *capture);

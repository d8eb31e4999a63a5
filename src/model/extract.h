#pragma once

#include "model/capture.h"

/* A profile of one process's threads, without call counts that a format stated. Unlike a query or a
 * merge, its cost does not grow with the rest of the job. */
StkProfile *stk_recorded_process_extract_profile (const StkCapture *capture,
                                                  const StkRecordedProcess *process,
                                                  gboolean with_order);

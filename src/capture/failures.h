/* Says which processes and hosts could not be read. `processes` are StkFacts. */
#pragma once

#include "capture/error.h"
#include "profile/facts.h"

/* One translated line for each cause; NULL when there is none. */
char *stk_failures_describe (const StkRecordingFacts *recording, const GPtrArray *processes);

/* FALSE with STK_CAPTURE_ERROR when not one process was read. */
gboolean stk_failures_check (const StkRecordingFacts *recording, const GPtrArray *processes,
                             GError **error);

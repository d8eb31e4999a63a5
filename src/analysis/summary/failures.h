/* Says which processes and hosts could not be read. */
#pragma once

#include "model/capture.h"

/* One translated line for each cause; NULL when there is none. */
char *stk_failures_describe (const StkCapture *capture);

/* Names the hosts that an answer could not take into account. */
#pragma once

#include "model/capture.h"

/* "1 host is missing, and the cause may be there: node7."; NULL if none is. */
char *stk_missing_hosts_describe (const StkCapture *capture);

/* What the kernel counts for the process and for each thread. */
#pragma once

#include "probe/contract.h"

#include <stdbool.h>

/* Call it before the probe is confined. */
void counters_open (const int files[STK_N_PROCESS_FILES]);
bool counters_say_forked (void);
void counters_write (void);

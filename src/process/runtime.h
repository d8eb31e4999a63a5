/* Which installation of Python a process runs. */
#pragma once

#include "process/process.h"

/* Sets its `runtime` and `runtime_prefix` from its raw facts. */
void stk_runtime_detect (StkProcess *process);

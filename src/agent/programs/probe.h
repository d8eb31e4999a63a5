/* The probe's row in the table of programs. */
#pragma once

#include "agent/programs/spawn.h"

/* probe-path.c: for the main thread, but for probe_executable() */

void probe_find (void);
void probe_describe (Reply *reply);
bool probe_check_or_refuse (uint32_t id);
const Executable *probe_executable (void);

/* probe-run.c */

void probe_perform (Run *run);

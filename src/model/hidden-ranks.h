/* Ranks that a listing cannot see: their variables were set after the process started, or were
 * overwritten by its title. The probe reads them from the process's memory. */
#pragma once

#include "model/recorded-process.h"

/* Whether these StkRecordedProcess are several, and not all known to be ranks. */
gboolean stk_ranks_may_be_hidden (const GPtrArray *processes);

/* `variables` holds a GStrv of NAME=VALUE, or NULL, for each process. Where one variable numbers
 * several processes, they become ranks, and their parent a launcher. */
void stk_ranks_reveal (GPtrArray *processes, const GPtrArray *variables);

/* The process tree, cut into families: a Python process with its workers and helpers. */
#pragma once

#include "process/kin.h"

/* Returns a StkKin for each Python process, by host and pid, and sets the processes' derived
 * members. They point into `processes`. */
GPtrArray *stk_families_find (GPtrArray *processes);

/* Looks up what a thread waits on, for the probe. Any thread may call it. */
#pragma once

#include "probe/contract.h"

#include <sys/types.h>

/* `process` is the target's folder in /proc. The query comes from the probe, and may hold anything.
 */
StkWaitAnswer waits_answer (int process, pid_t pid, const StkWaitQuery *query);

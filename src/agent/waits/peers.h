/* The processes at the other end of a wait, where no descriptor leads to them. */
#pragma once

#include "probe/contract.h"

#include <sys/types.h>

/* `wanted` is a pid as the process sees it, or 0 or less for any child. */
void peers_add_children (int process, int32_t wanted, StkWaitAnswer *answer);
/* Adds the first peer's name, and what it is doing. */
void peers_describe (pid_t waiter, StkWaitAnswer *answer);

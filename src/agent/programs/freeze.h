/* py-spy does not let go of a thread that was stopped when it came to pause it. That thread stays
 * frozen after the process is continued, until py-spy ends. */
#pragma once

#include "agent/agent.h"

/* Starts as all zeroes. */
typedef struct
{
  int64_t due;
  pid_t tid; /* the thread that was held at the last look, or 0 */
  int64_t switches;
  int n_idle_looks; /* at which it had not run since, and the sampler was not at work */
} Freeze;

/* Whether `sampler` has been holding a thread of the target for some time, without working on it.
 * Call it at least twice a second. */
bool freeze_is_found (Freeze *self, int target, pid_t sampler);

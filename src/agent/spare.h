/* What the agent of a recorded command and stakeout-run agree on.
 *
 * Under Yama a sampler must be an ancestor of its targets, and a process cannot gain one later. So
 * idle "spares" stand in a line between the agent and the command. The agent sends the topmost one
 * a program's path and its arguments, each ending in a zero byte, with descriptors 1 to 3. The
 * spare answers with its pid, and becomes that program. When it ends, the next is the agent's
 * child. */
#pragma once

#include "agent/fds.h"

enum
{
  STK_SPARE_FD = 3, /* the agent's end of the socket */
  STK_SPARE_N_FDS = 3,
  STK_SPARE_MAX_ORDER = 8192,
  STK_SPARE_MAX_WORDS = 32,
};

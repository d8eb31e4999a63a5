/* How a process ended that is not the agent's child. */
#pragma once

#include <sys/types.h>

/* A descriptor to pass on below, opened while the process lives; -1 on an old kernel. */
int exit_status_prepare (pid_t pid);

/* The wait status of a process that has ended, or -1. `process` is its folder in /proc. Before
 * Linux 6.15 it is known only until the parent has collected it. */
int exit_status_find (int process, int prepared);

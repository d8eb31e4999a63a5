/* The command's parent. It tells the app how the command ended, and outlives Ctrl-C and the app. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

void keeper_tell (char event, int number);
/* The command gets the signal mask `mask`, and lets `agent` and its children read it. Returns the
 * keeper's exit status. */
int keeper_run (char **command, bool captured, const sigset_t *mask, pid_t agent);

/* Stands between a watched command and whoever started Stakeout, such as Slurm or a container
 * runtime. It passes signals in and the exit status out, and outlives a watch that fails. */
#pragma once

#include <glib.h>

typedef struct StkGuard StkGuard;

/* Forks, so call it before there are threads. It returns in the child, which does the watching. The
 * parent exits when that and the command have ended. NULL if there can be no guard, or
 * if the child failed before it came to start the command: the caller then has to run that. */
StkGuard *stk_guard_start (void);

/* These take NULL too. */
void stk_guard_note_starting (StkGuard *self);
void stk_guard_set_command (StkGuard *self, int pid);
void stk_guard_note_end (StkGuard *self, int wait_status);

/* Replaces this process with the command. It returns only with an errno value. */
int stk_guard_exec (StkGuard *self, const char *const *argv);

/* A wait status as a shell gives it. */
int stk_guard_get_exit_status (int wait_status);

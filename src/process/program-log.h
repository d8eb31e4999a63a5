/* What --verbose shows: each program that Stakeout starts, and how it ended. The lines are debug
 * messages, so they are not translated. For any thread. */
#pragma once

#include <gio/gio.h>

/* From now on, Stakeout's debug messages go to standard error. */
void stk_program_log_enable (void);

/* g_subprocess_launcher_spawnv(), logged with the secrets in `argv` masked. */
GSubprocess *stk_program_log_spawn (GSubprocessLauncher *launcher, const char *const *argv,
                                    GError **error);

/* For a program that a helper started. `exit_status` is ignored if there is a `signal`. */
void stk_program_log_ended (const char *name, int exit_status, int signal);

/* Before exiting: gives programs that were just told to end a moment to be logged. */
void stk_program_log_flush (void);

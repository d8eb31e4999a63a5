/* Keeps of a command line the program, the script, the names of options and the values that are
 * plainly harmless. All else becomes "***", since nothing tells `-p abc` from `-n abc`. Masking a
 * result again changes nothing. */
#pragma once

#include <glib.h>

/* A copy of `command`. NULL stays NULL. */
GStrv stk_arguments_mask_command (const char *const *command);

/* The same for arguments that are joined by spaces, or a title that a process gave itself. */
char *stk_arguments_mask_line (const char *line);

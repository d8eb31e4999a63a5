/* Masks what looks like a password, token or key in a command line. */
#pragma once

#include <glib.h>

/* A copy of `command`. NULL stays NULL. */
GStrv stk_secrets_mask_command (const char *const *command);

/* The same for arguments that are joined by spaces. */
char *stk_secrets_mask_line (const char *line);

/* A speedscope or SVG record with the command lines in py-spy's labels masked. Where they hold no
 * secret it is the same bytes. */
GBytes *stk_secrets_mask_record (GBytes *record);

/* Masks what looks like a password, token or key in a command line. */
#pragma once

#include <glib.h>

#define STK_MASK "***"

/* A copy of `command`. NULL stays NULL. */
GStrv stk_secrets_mask_command (const char *const *command);

/* The same for arguments that are joined by spaces. */
char *stk_secrets_mask_line (const char *line);

/* Whether an option or variable of this name is likely to hold a secret. */
gboolean stk_secrets_is_name (const char *name);

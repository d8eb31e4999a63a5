/* What the commands of stakeout-cli share. */
#pragma once

#include <glib.h>

typedef enum
{
  STK_EXIT_DONE = 0,
  STK_EXIT_FAILED = 1,
  STK_EXIT_USAGE = 2,
  STK_EXIT_PARTIAL = 3,
} StkExit;

/* argv[0] is the command's name. */
StkExit stk_cli_list (int argc, char **argv);
StkExit stk_cli_record (int argc, char **argv);
StkExit stk_cli_watch (int argc, char **argv);
StkExit stk_cli_dump (int argc, char **argv);
StkExit stk_cli_analyze (int argc, char **argv);
StkExit stk_cli_convert (int argc, char **argv);
StkExit stk_cli_diff (int argc, char **argv);
StkExit stk_cli_check (int argc, char **argv);

/* Cuts `argc` short at "--", and returns what follows it; NULL without one. */
const char *const *stk_cli_split_command (int *argc, char **argv);

/* Adds --verbose and parses the options. Says what is wrong with them if it returns FALSE. */
gboolean stk_cli_parse (GOptionContext *context, int *argc, char ***argv);

/* Each writes a message to stderr, with control characters other than newlines spelled out. */
void stk_cli_say (const char *format, ...) G_GNUC_PRINTF (1, 2);
StkExit stk_cli_usage_error (const char *format, ...) G_GNUC_PRINTF (1, 2);
StkExit stk_cli_fail (const GError *error);

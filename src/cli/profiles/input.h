/* What `analyze` and `convert` share: choosing threads and frames, and telling of damaged input. */
#pragma once

#include "cli/cli.h"
#include "export/selection.h"

typedef struct
{
  GStrv paths;
  char *thread;
  int rank;
  gboolean working;
  gboolean python_only;
} StkCliInput;

void stk_cli_input_clear (StkCliInput *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (StkCliInput, stk_cli_input_clear)

/* Adds the shared options to `context` and parses. Says what is wrong if it returns FALSE. */
gboolean stk_cli_input_parse (StkCliInput *self, GOptionContext *context, int argc, char **argv);

/* NULL, after saying so, when no thread passes the filter. */
StkQuery *stk_cli_input_make_query (const StkCliInput *self, const StkReport *report);

void stk_cli_say_problems (const GPtrArray *problems);

/* The files that the paths name. What is in S3 is fetched first, with progress on stderr. NULL
 * after saying why that failed. */
GPtrArray *stk_cli_input_fetch (const StkCliInput *self);

/* What `diff` and `check` share: their two inputs, and how a change is written. */
#pragma once

#include "cli/cli.h"
#include "model/compare/speed.h"

#include <json-glib/json-glib.h>

typedef struct
{
  StkDiff *diff;
  StkSpeed speed;
  gboolean modes_agree;
} StkComparison;

void stk_comparison_free (StkComparison *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkComparison, stk_comparison_free)

/* Parses the shared options along with `entries`, opens BEFORE and AFTER, and compares them. On
 * NULL it has said why, and `status` is the exit status. */
StkComparison *stk_compare_run (const char *summary, const GOptionEntry *entries, int argc,
                                char **argv, StkExit *status);

/* Starts the JSON object that both commands print. */
JsonBuilder *stk_compare_begin_json (const StkComparison *comparison, const char *format);
void stk_compare_add_row (JsonBuilder *builder, const StkDiff *diff, const StkDiffRow *row);

/* Prints the summary, the sizes of both sides, and what is compared. */
void stk_compare_print_heading (const StkComparison *comparison);

/* "61.2%" or "1.204 s", by the basis. */
char *stk_compare_format (const StkDiff *diff, double amount);
char *stk_compare_format_function (const StkDiffRow *row);

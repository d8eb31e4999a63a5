/* Turns what the user named into the files and report folders to read, and these into one set. */
#pragma once

#include "store/open-context.h"

typedef struct
{
  GFile *file;  /* NULL for standard input, and for text */
  GBytes *text; /* that was pasted; not owned */
  char *name;   /* its path from the folder that all inputs have in common */
  gboolean is_report;
  gboolean was_named;  /* by the user, as opposed to found in a folder */
  StkCapture *capture; /* NULL until it is read, and if that fails */
} StkInput;

/* StkInput. What cannot be reached goes to the problems. */
GPtrArray *stk_inputs_collect (StkOpenContext *context, GFile *const *files, guint n_files);

/* Whether `error` only says that a file which was found in a folder is something else. */
gboolean stk_input_is_bystander (const StkInput *input, const GError *error);

/* Takes the evidence out of the inputs, at least one of which has some, and fills `sources`. */
StkCapture *stk_inputs_combine (StkOpenContext *context, GPtrArray *inputs, GArray *sources);

/* Finds and reads the file that a profile names. Blocks. */
#pragma once

#include "analysis/summary/report.h"
#include "model/profile/query.h"

typedef struct
{
  char *path;
  char *text;        /* valid UTF-8 */
  const char *doubt; /* why it may not be the one that ran; NULL if it is */
} StkSourceFile;

/* A relative name is looked for in each process's working directory and beside its script, then
 * beside the profile. The error is a sentence for people. */
StkSourceFile *stk_source_file_load (const StkReport *report, const StkQuery *query,
                                     const char *name, GError **error);
void stk_source_file_free (StkSourceFile *self);

/* Finds the files of each process in a report folder. */
#pragma once

#include "store/layout.h"
#include "store/problems.h"

typedef struct
{
  char *host; /* from the name of the subfolder; NULL without one */
  int pid;
  char *paths[STK_N_PARTS]; /* relative to the folder; NULL where there is none */
} StkProcessFiles;

/* StkProcessFiles. What is not part of a report goes to `problems`. */
GPtrArray *stk_scan_folder (GFile *folder, StkProblems *problems, GCancellable *cancellable);

/* Whether it has the facts of a recording, or any process's file in its place. */
gboolean stk_is_report_folder (GFile *folder, GCancellable *cancellable);

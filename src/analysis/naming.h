/* How processes and functions are named in sentences. */
#pragma once

#include "model/capture.h"

typedef enum
{
  STK_NAME_OPENING, /* "Ranks 0-2" */
  STK_NAME_WITHIN,  /* "ranks 0-2" */
} StkNamePosition;

/* By rank, then host and pid. */
int stk_recorded_process_compare (const StkRecordedProcess *a, const StkRecordedProcess *b);

/* `processes` holds guint32 indices. They go by rank if all have one, else by pid, with their host
 * if they share one of several. Too many to list are counted. */
char *stk_name_processes (const StkCapture *capture, const GArray *processes,
                          StkNamePosition position);

/* `ranks` holds ints. */
char *stk_name_ranks (const GArray *ranks, StkNamePosition position);

/* The host that they all run on, if other processes run elsewhere; else NULL. */
const char *stk_find_shared_host (const StkCapture *capture, const GArray *processes);

/* "`augment` (train.py:41)" */
char *stk_name_frame (const StkProfile *profile, StkFrame frame);

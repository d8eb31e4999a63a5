/* How processes and functions are named in sentences. */
#pragma once

#include "profile/evidence.h"

typedef enum
{
  STK_NAME_OPENING, /* "Ranks 0-2" */
  STK_NAME_WITHIN,  /* "ranks 0-2" */
} StkNamePosition;

/* By rank, then host and pid. */
int stk_subject_compare (const StkSubject *a, const StkSubject *b);

/* `subjects` holds guint32 indices. They go by rank if all have one, else by pid, with their host
 * if they share one of several. Too many to list are counted. */
char *stk_name_subjects (const StkEvidence *evidence, const GArray *subjects,
                         StkNamePosition position);

/* `ranks` holds ints. */
char *stk_name_ranks (const GArray *ranks, StkNamePosition position);

/* The host that they all run on, if other subjects run elsewhere; else NULL. */
const char *stk_find_shared_host (const StkEvidence *evidence, const GArray *subjects);

/* "`augment` (train.py:41)" */
char *stk_name_frame (const StkProfile *profile, StkFrame frame);

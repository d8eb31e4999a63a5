/* The rank that a launcher gave a process through its environment. */
#pragma once

#include "process/process.h"

typedef struct
{
  const char *kind; /* of the job; NULL when the variables give no rank */
  int rank;
  int local_rank;
  int world_size;
  char *job; /* owned; what its peers share, or NULL when the launcher sets nothing of the kind */
} StkRank;

/* Workers inherit these variables, so only the tree tells whether the process is that rank. */
StkRank stk_rank_read (const StkProcess *process);

gboolean stk_rank_equal (const StkRank *a, const StkRank *b);

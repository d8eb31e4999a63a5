/* The ranks that launchers gave a process through its environment. */
#pragma once

#include "process/process.h"

/* Inner launchers first: torchrun may run under Slurm, and its ranks then inherit Slurm's
 * variables. */
typedef enum
{
  STK_RANK_OF_TORCH,
  STK_RANK_OF_HOROVOD,
  STK_RANK_OF_OPEN_MPI,
  STK_RANK_OF_MPICH,
  STK_RANK_OF_SLURM,

  /* These number a machine or a pod, which need not be a rank. */
  STK_RANK_OF_NODE,
  STK_RANK_OF_POD,
  STK_N_RANK_SOURCES,
} StkRankSource;

typedef struct
{
  const char *kind; /* of the job; NULL when the variables give no rank */
  int rank;
  int local_rank;
  int world_size;
  char *job; /* owned; what its peers share, or NULL when the launcher sets nothing of the kind */
} StkRank;

#define STK_NO_RANK ((StkRank){ .rank = -1, .local_rank = -1, .world_size = -1 })

/* Workers inherit these variables, so only the tree tells whether the process is that rank. */
StkRank stk_rank_read (const StkProcess *process, StkRankSource source);

/* Makes `self` a copy of `other`. */
void stk_rank_set (StkRank *self, const StkRank *other);
void stk_rank_clear (StkRank *self);

gboolean stk_rank_equal (const StkRank *a, const StkRank *b);

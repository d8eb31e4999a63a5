/* Asks squeue about jobs and their nodes. */
#pragma once

#include "host/transport/address.h"
#include "process/process.h"

/* The strings are printable. */
typedef struct
{
  char *address; /* for stk_fleet_add() */
  char *id;
  char *label; /* as squeue shows it: "500_1" in an array, "700+1" in a heterogeneous job */
  char *name;
  char *nodes;   /* "node[01-04]" */
  char *elapsed; /* "1:02:03" */
} StkSlurmJob;

/* The running jobs, here or, unless it is NULL, on the SSH destination `login`. The components
 * of a heterogeneous job are one entry. */
void stk_slurm_list_jobs_async (const char *login, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data);

/* StkSlurmJob, freed with the array; NULL with STK_HOST_ERROR. */
GPtrArray *stk_slurm_list_jobs_finish (GAsyncResult *result, GError **error);

/* The task gives a GPtrArray with a StkHostAddress for each node of the job, at least one. */
void stk_slurm_find_nodes (const StkHostAddress *source, StkPrompt prompt, GTask *task);

/* A node's StkProcess, without those of other jobs that share it. The new array borrows them. */
GPtrArray *stk_slurm_leave_out_neighbours (GPtrArray *processes, const char *job);

/* Groups Python processes into jobs, on one host or across several. */
#pragma once

#include "process/process.h"

typedef struct
{
  char *id;   /* the same in every listing while the job lives */
  char *name; /* "train.py": printable, for people */
  /* "torchrun", "mpi", "slurm", "horovod", "vllm", "sglang", "kubernetes", "ray", "gunicorn",
   * "uwsgi", "celery", "multiprocessing", "group" for other related processes, or "process" for one
   * alone. */
  const char *kind;
  /* StkProcess, at least one, in tree order: each is followed by those of greater `depth` under it.
   * Ranks come first, in order, and launchers last. */
  GPtrArray *processes;
} StkJob;

StkJob *stk_job_ref (StkJob *self);
void stk_job_unref (StkJob *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkJob, stk_job_unref)

/* Returns StkJob: those of several processes first, then by name. `processes` are the StkProcess
 * of any number of hosts, and get their derived members set. Those that are not Python join no job,
 * but tell which others belong together, so pass at least the ancestors of those that are. */
GPtrArray *stk_jobs_group (GPtrArray *processes);

/* What to record when the user picks `process`, or the job for NULL: it and all under it, without
 * launchers and helpers unless there is nothing else. The new array holds references. */
GPtrArray *stk_job_list_targets (const StkJob *self, const StkProcess *process);

/* The kind for people, translated where it is not a product's name. */
const char *stk_job_get_kind_label (const StkJob *self);

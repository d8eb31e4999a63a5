/* Made-up listings of processes. */
#pragma once

#include "process/job.h"

GPtrArray *listing_new (void);

/* A readable process on host "a" that leads its own process group. `command` and `environment` are
 * split as a shell would; the executable is /usr/bin/ plus the command's first word. */
StkProcess *listing_add (GPtrArray *listing, int pid, int ppid, const char *command,
                         const char *environment);

/* A copy of `parent`, as fork() makes it. */
StkProcess *listing_fork (GPtrArray *listing, int pid, const StkProcess *parent);

/* One line for each job: "torchrun train.py: 11=rank0 .13=worker 10=launcher", with a dot for each
 * level of depth. */
char *listing_describe_jobs (GPtrArray *listing);

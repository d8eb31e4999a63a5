/* Which threads and processes a report speaks of. Arrays hold guint32 ids. */
#pragma once

#include "analysis/summary/report.h"
#include "model/profile/query.h"

/* A thread must match every member that is set. */
typedef struct
{
  const char *text; /* part of its name, in any case; or its id */
  int rank;         /* -1 for any */
  gboolean working;
} StkThreadFilter;

/* For the `threads` of a StkQuery: NULL when nothing is filtered. */
GArray *stk_select_threads (const StkReport *report, const StkThreadFilter *filter);

/* The threads of `query` and of `n_processes` processes from `first` on, heaviest first. */
GArray *stk_select_threads_of (const StkReport *report, const StkQuery *query, guint32 first,
                               guint32 n_processes);

/* The threads of `query` if it names any, else the working ones. `process` may be NULL for all. */
GArray *stk_select_focus (const StkReport *report, const StkQuery *query,
                          const StkRecordedProcess *process);

typedef struct
{
  guint32 id;                  /* STK_NONE for a thread that only the kernel knows: a native one */
  const StkThreadClock *clock; /* NULL when the kernel's figures are missing */
  double weight;
  gboolean parked;
} StkThreadRow;

/* StkThreadRow for the threads of one process: working ones first, then by CPU time and weight. */
GArray *stk_select_thread_rows (const StkReport *report, const StkQuery *query,
                                const StkRecordedProcess *process);

double stk_threads_get_weight (const StkProfile *profile, const GArray *threads);

/* All processes if there are at most `n`. Otherwise `n` of them: those at fault, one of each group,
 * outliers and failures. In the report's order. */
GArray *stk_select_processes (const StkReport *report, guint n);

/* Which threads and processes a report speaks of. Arrays hold guint32 ids. */
#pragma once

#include "profile/query.h"
#include "report/report.h"

/* A thread has to pass all of it. */
typedef struct
{
  const char *text; /* part of its name, in any case; or its id */
  int rank;         /* -1 for any */
  gboolean working;
} StkThreadFilter;

/* Fits StkQuery: NULL when nothing is filtered. */
GArray *stk_select_threads (const StkReport *report, const StkThreadFilter *filter);

/* The threads of `query` and of `n_subjects` subjects from `first` on, heaviest first. */
GArray *stk_select_threads_of (const StkReport *report, const StkQuery *query, guint32 first,
                               guint32 n_subjects);

/* The threads of `query` if it names any, else the working ones. `subject` may be NULL for all. */
GArray *stk_select_focus (const StkReport *report, const StkQuery *query,
                          const StkSubject *subject);

typedef struct
{
  guint32 id;                  /* STK_NONE for a thread that only the kernel knows: a native one */
  const StkThreadFacts *facts; /* NULL when the kernel's figures are missing */
  double weight;
  gboolean parked;
} StkThreadRow;

/* StkThreadRow for the threads of one subject: working ones first, then by CPU time and weight. */
GArray *stk_select_thread_rows (const StkReport *report, const StkQuery *query,
                                const StkSubject *subject);

double stk_threads_get_weight (const StkProfile *profile, const GArray *threads);

/* All subjects if there are at most `n`. Otherwise `n` of them: those at fault, one of each group,
 * outliers and failures. In the report's order. */
GArray *stk_select_subjects (const StkReport *report, guint n);

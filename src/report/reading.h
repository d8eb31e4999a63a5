/* The steps of opening that the opener and the writer share. */
#pragma once

#include "report/problems.h"
#include "report/report.h"

/* py-spy's default rate, for samples and seconds that have to be added up without a stated one. */
#define STK_ASSUMED_INTERVAL 0.01

typedef struct
{
  StkOpenFlags flags;
  GCancellable *cancellable;
  StkProblems problems;
  StkOpenProgress progress; /* for the input at hand, on the reading thread; may be NULL */
  gpointer progress_data;
} StkReading;

/* All that can be read of a report folder, which may be nothing. */
StkEvidence *stk_read_folder (StkReading *reading, GFile *folder);

/* Wraps up what was read: takes `sources` (which may be NULL) and the problems over. */
StkReport *stk_report_new_for_reading (StkReading *reading, StkEvidence *evidence,
                                       const char *title, GFile *folder, GArray *sources);

/* An empty array of StkReportSource. */
GArray *stk_report_sources_new (void);

/* stk_report_open(), with `progress` called on the calling thread. */
StkReport *stk_report_open_with_progress (GFile *const *files, guint n_files, StkOpenFlags flags,
                                          GCancellable *cancellable, StkOpenProgress progress,
                                          gpointer progress_data, GError **error);

/* The steps of opening that the opener and the writer share. */
#pragma once

#include "analysis/summary/report.h"
#include "store/problems.h"

/* py-spy's default rate, for samples and seconds that have to be added up without a stated one. */
#define STK_ASSUMED_INTERVAL 0.01

typedef enum
{
  STK_OPEN_DEFAULT = 0,
  STK_OPEN_NO_ORDER = 1 << 0,    /* no timeline: keep spans only where findings need them */
  STK_OPEN_NO_ANALYSIS = 1 << 1, /* `analysis` stays NULL */
} StkOpenFlags;

typedef void (*StkOpenProgress) (double fraction, gpointer user_data);

typedef struct
{
  StkOpenFlags flags;
  GCancellable *cancellable;
  StkProblems problems;
  StkOpenProgress progress; /* for the input at hand, on the reading thread; may be NULL */
  gpointer progress_data;
} StkOpenContext;

/* Wraps up what was read: takes `sources` (which may be NULL) and the problems over. */
StkReport *stk_open_context_finish (StkOpenContext *self, StkCapture *capture, const char *title,
                                    GFile *folder, GArray *sources);

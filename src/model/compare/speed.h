/* How long the same work took before and after, where the evidence tells. */
#pragma once

#include "model/capture.h"
#include "model/compare/diff.h"

typedef enum
{
  STK_SPEED_MEASURED,
  STK_SPEED_AT_BEST, /* the later command had not ended, and had taken longer already */

  /* Why speed was not compared. */
  STK_SPEED_NOT_RUNS,
  STK_SPEED_UNFINISHED,
  STK_SPEED_FAILED,
  STK_SPEED_OTHER_THREADS,
} StkSpeedState;

typedef enum
{
  STK_WORK_RUN,
  STK_WORK_STEP,
  STK_WORK_REQUEST,
} StkWork;

typedef struct
{
  StkSpeedState state;
  double before, after; /* seconds for the same work */
  double noise;         /* seconds by which they may differ though nothing changed */
  StkDiffClock clock;   /* for comparing the functions of the two sides */
  StkWork work;         /* what was timed */
} StkSpeed;

/* With `whole_runs` the user says that each side covers one run of the same work. */
StkSpeed stk_speed_compare (const StkCapture *before, const StkCapture *after, gboolean whole_runs);

/* The time before over the time after; -1 unless it was measured. */
double stk_speed_get_speedup (const StkSpeed *self);

/* How much longer the work takes, in percent; 0 if that is unknown or within the noise. */
double stk_speed_get_slowdown (const StkSpeed *self);

/* One sentence, and with `diff`, which may be NULL, one on the function that made the difference.
 */
char *stk_speed_dup_summary (const StkSpeed *self, const StkDiff *diff);

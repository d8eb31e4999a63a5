/* Compares two profiles, or two parts of one. Functions match by name and file, whatever their
 * lines and wherever the files were installed. */
#pragma once

#include "model/profile/tree.h"

/* Standard errors. It is high because hundreds of functions are compared at once. */
#define STK_DIFF_NOISE_LIMIT 3.3

typedef enum
{
  /* Shares of each side's total: for recordings, whose length says nothing about speed. */
  STK_DIFF_SHARES,
  /* Seconds: for two whole runs. */
  STK_DIFF_SECONDS,
} StkDiffBasis;

/* Turns weights into seconds. All zeroes, or NULL, compare shares. */
typedef struct
{
  double before, after; /* the seconds of one unit of weight */
  double drift;         /* the share by which any time may differ though nothing changed */
  gboolean measured;    /* the totals are from a clock, and only their split is from samples */
} StkDiffClock;

typedef struct
{
  double before; /* a share from 0 to 1, or seconds */
  double after;
  gboolean noise; /* chance alone can explain the difference */
} StkChange;

/* From -1 for what is gone to 1 for what is new; 0 within the noise. */
static inline double
stk_change_get_relative (const StkChange *self)
{
  double larger = MAX (self->before, self->after);

  return self->noise || larger <= 0 ? 0 : (self->after - self->before) / larger;
}

typedef struct
{
  const char *name;
  const char *qualname; /* as in StkFunction; NULL too if the row joins namesakes */
  const char *file;
  gboolean library;
  guint32 function; /* in the `after` profile; STK_NONE if it is gone */
  StkChange self;
  StkChange total;
} StkDiffRow;

static inline const char *
stk_diff_row_get_label (const StkDiffRow *self)
{
  return self->qualname != NULL ? self->qualname : self->name;
}

typedef struct
{
  StkDiffBasis basis;
  StkProfile *before;
  StkProfile *after;
  double before_total; /* each in its profile's unit */
  double after_total;
  StkDiffClock clock;
  /* By this factor the shares of the functions that did not change were scaled; 1 for seconds. */
  double unchanged_ratio;
  GArray *rows; /* StkDiffRow for each function that differs, largest change of self first */
} StkDiff;

StkDiff *stk_diff_new (StkProfile *before, const StkQuery *before_query, StkProfile *after,
                       const StkQuery *after_query, const StkDiffClock *clock);
void stk_diff_free (StkDiff *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkDiff, stk_diff_free)

/* The change of each node's total, one for each node of `after`: a differential flame graph. */
StkChange *stk_diff_trees (const StkTree *before, const StkTree *after, const StkDiffClock *clock);

/* How much longer the work takes because of this change, as a percentage of the time before. For
 * shares, the yardstick is the largest set of functions that kept their proportions. */
double stk_diff_regression (const StkDiff *self, const StkChange *change);

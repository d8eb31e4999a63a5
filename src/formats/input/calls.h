/* Turns one thread's timed calls, in any order, into stacks and spans. */
#pragma once

#include "formats/input/reader.h"

/* Times further from 0 than this are refused, so that their differences cannot overflow. */
#define STK_MAX_TIME (G_MAXINT64 >> 1)

typedef struct StkCalls StkCalls;

StkCalls *stk_calls_new (StkReader *reader);
void stk_calls_free (StkCalls *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkCalls, stk_calls_free)

/* Times are nanoseconds. A call is given whole, or as a beginning and an end. The frame of an end
 * may be STK_NONE, for the innermost call. A call with that frame, such as a step of training, is
 * no part of stacks: its own time is its caller's, or else “(untraced code)”. */
void stk_calls_add (StkCalls *self, guint32 frame, gint64 start, gint64 end);
void stk_calls_begin (StkCalls *self, guint32 frame, gint64 time);
void stk_calls_end (StkCalls *self, guint32 frame, gint64 time);

/* G_MAXINT64 when there are no calls. */
gint64 stk_calls_get_start (const StkCalls *self);

/* Shared by the threads of a file. */
typedef struct
{
  gint64 origin;    /* becomes 0 on the time axis */
  double per_unit;  /* nanoseconds for a weight of 1 */
  gboolean counted; /* these are real calls, not stretches of equal samples */

  gulong n_unmatched;
  gulong n_overlapping;
} StkNesting;

/* Adds the calls to `thread`, and lets go of them. */
void stk_calls_nest (StkCalls *self, guint32 thread, StkNesting *nesting);

/* Says what had to be mended. */
void stk_nesting_warn (const StkNesting *self, StkReader *reader);

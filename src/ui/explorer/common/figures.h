/* Numbers and names as the views show them, in the user's locale. */
#pragma once

#include "model/compare/diff.h"

/* 0 when there is no whole. */
static inline double
stk_share (double part, double whole)
{
  return whole > 0 ? part / whole : 0;
}

/* By its label or name, its file, and its first line unless that is 0. STK_NONE if there is none.
 */
guint32 stk_profile_find_named (const StkProfile *profile, const char *name, const char *file,
                                guint32 first_line);

/* The heaviest node of `function`, or STK_NONE. */
guint32 stk_tree_find_widest (const StkTree *tree, guint32 function);

/* "61.2%" */
char *stk_format_share (double share);

/* "1.20 s", "35.0 ms" */
char *stk_format_seconds (double seconds);

/* "1,200 samples", or seconds for a profile that states times. */
char *stk_format_weight (const StkProfile *profile, double weight);

/* Whether weights can be given in seconds. */
gboolean stk_weights_are_timed (const StkProfile *profile);

/* Seconds where that is possible, else a bare count. */
char *stk_format_time (const StkProfile *profile, double weight);

/* One side of a change. */
char *stk_format_side (StkDiffBasis basis, double amount);

/* "+12.0 pt", "−35.0 ms" */
char *stk_format_change (StkDiffBasis basis, const StkChange *change);

/* "train.py:41", with the file shortened; "" without a file. */
char *stk_format_place (const char *file, guint32 line);

/* "MainThread", or "Thread 4100" for one without a name. */
char *stk_format_thread (const StkThread *thread);

/* "Blocked 80%, Running 20%", from a weight for each StkState. */
char *stk_format_states (const double *weights);

/* Finds the main loop of a thread in a trace, and times its passes.
 *
 * Samples do not show where a pass begins. But a line that takes a fair part of each pass is
 * entered once in each, so the time from one entry to the next is a step. */
#pragma once

#include "model/profile/profile.h"

/* The passes through one line. */
typedef struct
{
  guint32 node;   /* the stack up to that line */
  guint32 callee; /* the function that it mostly calls; STK_NONE for a C call */
  guint depth;
  double share; /* of the thread's time that is spent on the line */
  guint n_steps;
  double usual; /* seconds from one entry to the next, as most steps take */
  double mean;  /* the same with pauses */
  double longest;
  double error; /* the standard error of `mean` */
} StkSteps;

typedef struct
{
  GArray *lines; /* StkSteps, outermost first; empty if no loop shows */
  double idle;   /* the share of the thread's time in which it waited for work */
  double queued; /* and for a core */
  double seconds;
} StkLoop;

StkLoop *stk_loop_find (const StkProfile *profile, guint32 thread);
void stk_loop_free (StkLoop *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkLoop, stk_loop_free)

/* The line that stands for the loop, or NULL. */
const StkSteps *stk_loop_get_steps (const StkLoop *self);

/* Whether its pace is set by work that comes from outside, as in a server. */
gboolean stk_loop_serves (const StkLoop *self);

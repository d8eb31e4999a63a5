/* Profiles that hold only functions and who called whom. Their figures are kept as stated, and
 * stacks are estimated from them. */
#pragma once

#include "formats/input/reader.h"

typedef struct
{
  guint64 calls;
  double self;
  double total;
} StkCost;

typedef struct
{
  StkCost cost;
  guint32 frame; /* where it is defined */
} StkGraphFunction;

typedef struct
{
  guint32 caller, callee; /* functions of the profile */
  StkCost cost;
} StkGraphCall;

typedef struct
{
  StkReader *reader;
  GArray *functions; /* StkGraphFunction, for each function of the profile */
  GArray *calls;     /* StkGraphCall */

  /* After stk_call_graph_sort(): where each function's calls start, then the number of calls. */
  guint *first_call;
} StkCallGraph;

StkCallGraph *stk_call_graph_new (StkReader *reader);
void stk_call_graph_free (StkCallGraph *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkCallGraph, stk_call_graph_free)

/* Both add up. Callers and callees are given as frames of the profile. */
void stk_call_graph_add_function (StkCallGraph *self, guint32 frame, StkCost cost);
void stk_call_graph_add_call (StkCallGraph *self, guint32 caller, guint32 callee, StkCost cost);

/* Call when all are added. Leaves one call for each pair, ordered by caller. */
void stk_call_graph_sort (StkCallGraph *self);

/* For a format that states no totals: own cost plus calls, with recursion counted once. */
void stk_call_graph_derive_totals (StkCallGraph *self);

/* Gives the profile the figures of each function and call. estimate.h adds the stacks. */
void stk_call_graph_state_figures (const StkCallGraph *self);

static inline StkGraphFunction *
stk_call_graph_function (const StkCallGraph *self, guint32 function)
{
  return &g_array_index (self->functions, StkGraphFunction, function);
}

static inline StkGraphCall *
stk_call_graph_call (const StkCallGraph *self, guint index)
{
  return &g_array_index (self->calls, StkGraphCall, index);
}

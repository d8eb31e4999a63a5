/* What the steps of stk_impasses_find() share. */
#pragma once

#include "analysis/rules/standstill/impasse.h"

/* A lock may be held across a slow call. */
#define STK_LONG_HOLD_SECONDS 3

typedef struct
{
  StkWaitGraph *graph;
  const StkActivity *activity;
  GArray *impasses;
  GHashTable *victims; /* a root -> GPtrArray of those that wait for it */
  GHashTable *calls;   /* a frame id -> StkCalls */
  GPtrArray *at_gates; /* StkWaiter that wait for a database, or for a lock of no known holder */
} StkSearch;

/* The calls at one line that were seen to return. */
typedef struct
{
  guint count;
  double longest;
} StkCalls;

guint32 stk_search_get_place (const StkSearch *self, const StkWaiter *waiter);
const StkCalls *stk_search_get_calls (StkSearch *self, guint32 place);
StkImpasse *stk_search_add (StkSearch *self, StkImpasseKind kind, gboolean certain, StkWaiter *root,
                            const GPtrArray *victims);
gboolean stk_any_awaits (const GPtrArray *waiters, StkAwaited awaited);

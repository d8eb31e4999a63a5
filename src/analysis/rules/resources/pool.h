/* The workers of a pool, sorted into those that are taken and those that are free. */
#pragma once

#include "analysis/rules/finding-builder.h"

/* A worker is taken if it waits for work less than this of the time. */
#define STK_TAKEN_IDLE_SHARE 0.05

/* The threads, of one process or several, that run the same loop of a library. */
typedef struct
{
  GPtrArray *taken;
  GPtrArray *free;
  guint size;
  StkTally *frames; /* where those that are taken spend their time */
  double blocked;
  StkStack heaviest_wait;
  gboolean of_library; /* known from a worker that waits for work in a library's loop */
} StkPool;

StkPool *stk_pool_new (void);
void stk_pool_free (StkPool *self);
void stk_pool_add_worker (const StkActivity *activity, StkPool *pool, StkThreadActivity *thread);
StkFinding *stk_pool_add_finding (const StkActivity *activity, const StkPool *pool,
                                  const StkRule *rule, GPtrArray *findings);
gboolean stk_any_thread (const StkActivity *activity, const StkProcessActivity *process,
                         gboolean (*test) (const StkActivity *, const StkThreadActivity *));
gboolean stk_awaits_results (const StkActivity *activity, const StkThreadActivity *thread);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkPool, stk_pool_free)

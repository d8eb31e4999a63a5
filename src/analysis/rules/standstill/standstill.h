/* Who among peers stands still where, at the end of a recording. */
#pragma once

#include "analysis/rules/finding-builder.h"
#include "analysis/rules/waits.h"

/* The processes that stand still at one place. */
typedef struct
{
  guint32 frame;
  guint32 node; /* the stack of the first */
  StkStackClass stack_class;
  StkPeerWait kind;
  GPtrArray *members;
} StkPlace;

static inline gboolean
stk_place_is_python_barrier (const StkPlace *place)
{
  return place->kind == STK_PEER_WAIT_COLLECTIVE && place->stack_class.wait == STK_MEANING_QUEUE;
}

/* All lists hold StkProcessActivity. */
typedef struct
{
  const StkActivity *activity;
  const StkPeers *peers;
  GPtrArray *places;       /* StkPlace */
  const StkPlace *waiting; /* the likeliest wait for peers; NULL if none is */
  gboolean late;           /* they came to a stop well into the recording */
  GPtrArray *moving;       /* at no one place */
  GPtrArray *absent;       /* moving, or standing somewhere without waiting */
  GPtrArray *stopped;      /* those of `absent` that got SIGSTOP */
  GPtrArray *exited;       /* or at least their Python has ended */
  GArray *missing; /* int: ranks of the job that are not among the processes, if they are few */
} StkStandstill;

StkStandstill *stk_standstill_new (const StkActivity *activity, const StkPeers *peers);
void stk_standstill_free (StkStandstill *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkStandstill, stk_standstill_free)

/* For how many seconds those that wait have stood; 0 if that is all or most of the recording. */
double stk_standstill_measure_late_stop (const StkStandstill *self);

/* Whether it stands at a debugger's prompt. */
gboolean stk_standstill_is_at_prompt (const StkActivity *activity,
                                      const StkProcessActivity *process);

/* Whether it was stopped by a signal or a debugger. */
gboolean stk_standstill_is_stopped (const StkActivity *activity, const StkProcessActivity *process);

/* The stack in which a process has stopped, or STK_NONE if it moves. */
guint32 stk_standstill_find_stack (const StkActivity *activity, const StkProcessActivity *process);

/* If the process stands waiting for a batch, its loader's worker that has stopped in making one;
 * else NULL. */
const StkProcessActivity *stk_standstill_find_loader_worker (const StkActivity *activity,
                                                             const StkProcessActivity *process);

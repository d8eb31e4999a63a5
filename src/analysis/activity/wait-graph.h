/* Who waits for whom, among the threads that stand still at the end of their traces. */
#pragma once

#include "analysis/activity/activity.h"

/* What can end a wait. All after OUTSIDE are threads of the job. */
typedef enum
{
  STK_AWAITS_NOTHING,  /* the thread does not stand still */
  STK_AWAITS_OUTSIDE,  /* time, a device, or a program that was not recorded */
  STK_AWAITS_HOLDER,   /* of a lock */
  STK_AWAITS_THREAD,   /* its end */
  STK_AWAITS_EXIT,     /* the end of all other threads, since the program has finished */
  STK_AWAITS_CHILD,    /* the end of a process */
  STK_AWAITS_READER,   /* of a full pipe or socket */
  STK_AWAITS_WRITER,   /* of an empty one */
  STK_AWAITS_SIBLING,  /* any other thread of its process */
  STK_AWAITS_RELATIVE, /* any thread of the job, for a lock that its processes share */
} StkAwaited;

typedef struct StkWaiter StkWaiter;

struct StkWaiter
{
  StkThreadActivity *thread;
  StkAwaited awaits;
  StkStackClass stack_class; /* of its stall, as are the next two */
  const StkStatus *status;
  StkWaiter *next;   /* the thread that it waits for, where that is one; else NULL */
  gboolean hopeless; /* no thread is left that could end its wait */
  gboolean in_cycle;
  gboolean has_company; /* another thread of its process may yet run the user's code */
};

typedef struct
{
  const StkActivity *activity;
  StkWaiter *waiters; /* by thread id; `thread` is NULL for those without a trace */
  guint32 n_waiters;

  /*< private >*/
  GHashTable *processes;
} StkWaitGraph;

StkWaitGraph *stk_wait_graph_new (const StkActivity *activity);
void stk_wait_graph_free (StkWaitGraph *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkWaitGraph, stk_wait_graph_free)

/* The end of the chain that begins with `self`: the first that is in a cycle, or that waits for no
 * one thread. */
StkWaiter *stk_waiter_find_root (StkWaiter *self);

/* The stack in which it stands; for a thread that moves, its usual one. */
static inline guint32
stk_waiter_get_node (const StkWaiter *self)
{
  return self->awaits != STK_AWAITS_NOTHING ? self->thread->stall.stack.node : self->thread->usual;
}

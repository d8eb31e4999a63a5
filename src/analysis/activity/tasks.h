/* The suspended tasks of a process, at the start of a recording and at its end. */
#pragma once

#include "analysis/activity/activity.h"

/* The tasks that await at one line of the user's own code, or in one library function. */
typedef struct
{
  const StkDumpFrame *frame;  /* that line; it belongs to a dump */
  const StkDumpFrame *callee; /* the library function that it awaits; may be NULL */
  const StkDumpTasks *sample; /* some of them */
  gboolean own;
  gboolean acquires;         /* they wait for a lock, a connection, a thread or the like */
  gboolean needs_connection; /* from a pool */
  gboolean requests;         /* they have asked another program, and wait for its answer */
  gboolean sleeps;
  gboolean external; /* they wait for the network or a child */
  guint count;
  guint count_before;
  guint n_ready;
  gboolean same_ones; /* those that were named at the start are still there */
} StkTaskPlace;

/* StkTaskPlace, the one with the most tasks first. */
GArray *stk_task_places_find (const StkProcessActivity *process);

/* How many tasks have got past `place`, and so may hold what is waited for there. */
guint stk_task_place_count_past (const StkTaskPlace *place, const StkDump *dump);

/* Whether a queue shrank as a batch does that is being worked off, and not just as load varies. */
gboolean stk_queue_drains (guint before, guint after);

/* The thread that runs the process's event loop, or NULL. */
StkThreadActivity *stk_find_loop_thread (const StkActivity *activity,
                                         const StkProcessActivity *process);

/* Whether its event loop waits for connections. */
gboolean stk_loop_listens (const StkActivity *activity, const StkThreadActivity *thread);

/* Whether a call that blocks the loop holds anybody up, or may. A script with one coroutine does
 * not. */
gboolean stk_loop_has_other_tasks (const StkActivity *activity, const StkThreadActivity *thread);

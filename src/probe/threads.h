/* The target's threads, as the kernel and the interpreters know them. */
#pragma once

#include "probe/frames.h"
#include "probe/runtime.h"
#include "probe/syscalls.h"

/* A thread has a state in each interpreter that it has entered. */
#define MAX_THREAD_STATES 4

typedef struct
{
  Address address;
  Address interpreter;
  uint64_t pthread;
  Trail trail;
  bool listed; /* during a walk of the interpreters' lists */
} ThreadState;

typedef struct
{
  uint64_t cpu; /* nanoseconds */
  uint64_t queued;
  uint64_t runs; /* times that it was given a core */
} Clocks;

typedef struct
{
  uint64_t last_ran;   /* nanoseconds, by a clock of the core that it was on */
  uint64_t departures; /* times that it left a core */
} Schedule;

typedef struct
{
  Id stack;
  StkState state; /* UNKNOWN while it has no sample */
  StkSampleFlags flags;
  Id syscall;
  Id call;
  StkWaitAnswer wait; /* its serial is that of the query that it needs, or 0 */
  int32_t holder;
} Sample;

typedef struct
{
  /* Each tick reads these of every thread, so they share a line of the cache. */
  bool changed;         /* its sample, since that was written */
  Id id;                /* its THREAD in the trace, or 0 */
  Id written;           /* its SAMPLE there */
  uint32_t still_ticks; /* for which it has not run */
  size_t n_states;      /* 0 for a thread that runs no Python */
  ThreadState states[MAX_THREAD_STATES];

  int32_t tid;
  int32_t own_tid;
  int files[STK_N_THREAD_FILES];
  bool ended;
  char *name; /* NULL while it is not known */
  bool daemon;

  Clocks clocks;
  Clocks reported;   /* as of the last CLOCKS record */
  Schedule schedule; /* when it was last seen runnable */
  uint64_t missed_runs;
  double recent_cpu;
  double recent_queued;
  double queued_samples; /* the part of a sample that is owed to QUEUED */

  Syscall syscall;
  Blocking blocking;
  bool answered; /* the agent has said what it waits on */
  bool sought_holder;
  Sample sample;
} Thread;

typedef struct
{
  Thread **items; /* by own_tid */
  size_t count;
  int32_t pid;
  bool ran_out;             /* of descriptors, so that a thread was left out */
  uint64_t queued_of_ended; /* nanoseconds */
} Threads;

extern Threads threads;

/* Asks the agent for the kernel's new threads. */
void threads_list (void);
/* Joins new thread states to their threads. `thorough` also drops the states that are gone. */
void threads_find_states (bool thorough);
/* Frees those that have ended, once their end is written. */
void threads_sweep (void);
/* NULL if there is none. */
Thread *threads_find_by_pthread (uint64_t pthread);

/* Reads its clocks, and sets `ended` if it has. Returns whether it has run, or may have. */
bool thread_read_clocks (Thread *self);
/* Of all its states. Drops those that are no longer its own. */
void thread_read_stack (Thread *self, Stack *stack);

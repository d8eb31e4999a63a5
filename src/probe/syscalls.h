/* The system call that a thread is blocked in, and what its arguments say about the wait. */
#pragma once

#include "probe/contract.h"
#include "probe/memory.h"

typedef struct
{
  bool blocked;
  long number; /* -1 if it is blocked outside a call, as on a page fault */
  uint64_t arguments[6];
} Syscall;

typedef struct
{
  const char *name; /* "" if it has none */
  StkWaitKind kind; /* as far as the call alone tells */
  bool timed;
  Address futex;        /* 0 for any other call */
  bool futex_is_shared; /* between processes */
  StkWaitQuery query;   /* for the agent, unless it has no values */
} Blocking;

/* From the text of /proc/PID/task/TID/syscall. */
Syscall syscall_parse (const char *text);
bool syscall_equal (const Syscall *a, const Syscall *b);
/* After a stop, the kernel goes on with a timed wait under another number. */
bool syscall_is_restarted (const Syscall *self);
Blocking syscall_explain (const Syscall *self);

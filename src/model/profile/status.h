/* What a thread was doing at a sample, besides its stack. Only the probe measures it. */
#pragma once

#include "probe/trace-format.h"

#include <glib.h>

/* Strings belong to the profile or dump that holds it, and are NULL when unknown. */
typedef struct
{
  StkWaitKind kind;
  StkWaitFlags flags;
  const char *target;            /* an address or a path */
  const char *peer;              /* the name of the first of `pids` */
  int holder;                    /* the thread that has the lock, or that is joined; or 0 */
  int pids[STK_TRACE_MAX_PEERS]; /* the processes at the other end, then zeroes */
} StkWait;

/* All zeroes mean that nothing is known. */
typedef struct
{
  StkState state;
  StkSampleFlags flags;
  const char *call;    /* the C function that the innermost frame is in */
  const char *syscall; /* that it is blocked in */
  StkWait wait;
} StkStatus;

/* A copy whose strings are the ones in `strings`, as valid UTF-8. */
StkStatus stk_status_intern (const StkStatus *self, GStringChunk *strings);

/* These fit GHashTable, for statuses that were interned in one place. */
guint stk_status_hash (gconstpointer self);
gboolean stk_status_equal (gconstpointer a, gconstpointer b);

/* It runs, or would if it had a core. */
static inline gboolean
stk_state_is_runnable (StkState state)
{
  return state == STK_STATE_RUNNING || state == STK_STATE_QUEUED || state == STK_STATE_GC;
}

static inline gboolean
stk_state_is_blocked (StkState state)
{
  return state == STK_STATE_WAITING || state == STK_STATE_STOPPED;
}

guint stk_wait_count_pids (const StkWait *self);

/* The names in JSON, "gil" and "file-lock"; NULL when unknown. */
const char *stk_state_to_string (StkState state);
const char *stk_wait_kind_to_string (StkWaitKind kind);

/* Translated: "Waiting for the GIL". */
const char *stk_state_get_label (StkState state);

/* Translated and printable: "127.0.0.1:5432 (postgres, pid 812)". NULL when only its kind is known.
 */
char *stk_wait_describe (const StkWait *self);

/* Likewise: "waits on 127.0.0.1:5432 (postgres, pid 812)", "running". NULL when unknown. */
char *stk_status_describe (const StkStatus *self);

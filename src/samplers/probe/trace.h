/* Reads the probe's trace of one process. Any thread. */
#pragma once

#include "model/recorded-process.h"

typedef struct
{
  StkProfile *profile; /* counts samples; its time is seconds since the probe's run began */
  StkCounters *counters;
  StkDump *start_dump; /* NULL unless the trace has its beginning and more */
  StkDump *dump;       /* from its end; NULL if it has no thread */
  gboolean finished;   /* `dump` is the probe's last look, with tasks; else it is the last sample */
  int rate;
  gint64 began;      /* the run's beginning by its host's clock, in microseconds since 1970 */
  double ended;      /* its last tick by that clock, in seconds */
  double torn;       /* samples that lack their innermost frames */
  gboolean damaged;  /* reading ended early, at something that makes no sense */
  gboolean too_long; /* with `damaged`: it ended only because no more fits in memory */
  gboolean cut_off;  /* reading ended in the middle of a chunk */
} StkTrace;

/* `chunks` are what follows STK_TRACE_MAGIC. `mode` says which samples count. Never NULL: it holds
 * all that comes before any damage. */
StkTrace *stk_trace_read (GBytes *chunks, int pid, StkMode mode);
/* The same, without the samples and clocks up to an earlier trace's `ended`. */
StkTrace *stk_trace_read_after (GBytes *chunks, int pid, StkMode mode, double after);
void stk_trace_free (StkTrace *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkTrace, stk_trace_free)

/* The chunks of a trace file; NULL with STK_FORMAT_ERROR if it is none. `name` is for the message.
 */
GBytes *stk_trace_dup_chunks (GBytes *file, const char *name, GError **error);

/* Only the numeric variables that the process had, as NAME=VALUE. It takes little time. */
GStrv stk_trace_read_variables (GBytes *chunks);

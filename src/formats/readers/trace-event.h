/* One of Chrome's trace events. The same struct is filled again and again, to spare allocations. */
#pragma once

#include "formats/input/json-pull.h"

#define STK_NO_TIME G_MININT64

typedef struct
{
  char phase;
  gint64 start, duration; /* nanoseconds, or STK_NO_TIME */
  GString *name, *category;
  GString *pid, *tid; /* a string, or a number that reads as an empty string */

  /* From "args". */
  GString *file, *given_name;
  guint32 line;
  gboolean has_arguments;
} StkTraceEvent;

StkTraceEvent *stk_trace_event_new (void);
void stk_trace_event_free (StkTraceEvent *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkTraceEvent, stk_trace_event_free)

void stk_trace_event_read (StkTraceEvent *self, StkPull *pull);

/* The number in `pid` or `tid`, or -1. */
gint64 stk_trace_id_number (const GString *id);

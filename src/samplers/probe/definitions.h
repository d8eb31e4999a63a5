/* The things that a trace defines once and then names by number, as ids of a profile. */
#pragma once

#include "model/profile/profile.h"
#include "samplers/probe/records.h"

typedef struct
{
  guint32 node;
  guint32 status;
} StkTraceSample;

typedef struct
{
  int tid;
  const char *name;
  guint flags;
} StkTraceThread;

typedef struct
{
  StkProfile *profile;
  GArray *tables[STK_N_TRACE_RECORDS]; /* for each type of definition; else NULL */
  GArray *depths;                      /* of the stacks */
  gboolean damaged;                    /* something was named that is not defined */
} StkDefinitions;

void stk_definitions_init (StkDefinitions *self, StkProfile *profile);
void stk_definitions_clear (StkDefinitions *self);
void stk_definitions_forget (StkDefinitions *self);

/* FALSE if a record of this type defines nothing. */
gboolean stk_definitions_add (StkDefinitions *self, guint64 type, StkCursor body);

/* Each reads a number, and gives what it names: zeroes for 0, and for what is not defined. */
const char *stk_definitions_read_text (StkDefinitions *self, StkCursor *body);
guint32 stk_definitions_read_stack (StkDefinitions *self, StkCursor *body);
StkWait stk_definitions_read_wait (StkDefinitions *self, StkCursor *body);
StkTraceSample stk_definitions_read_sample (StkDefinitions *self, StkCursor *body);
StkTraceThread stk_definitions_read_thread (StkDefinitions *self, StkCursor *body);

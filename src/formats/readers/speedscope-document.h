/* A speedscope file as it is written. Its frames may come last, so stacks hold their indices. */
#pragma once

#include "formats/input/labels.h"

typedef struct
{
  double at;
  guint32 frame;
  gboolean opens;
} StkSpeedscopeEvent;

/* What the format calls a profile: usually one thread. */
typedef struct
{
  char *name;
  char *unit;
  gboolean unordered;
  GArray *samples; /* guint32 nodes of the document's `stacks`; STK_NONE for a broken one */
  GArray *weights; /* double */
  GArray *events;  /* StkSpeedscopeEvent */
} StkSpeedscopeThread;

typedef struct
{
  StkLabels *labels;
  GArray *frames; /* StkLabel */
  StkTrie stacks; /* keys are indices into `frames` */
  GArray *lanes;  /* StkSpeedscopeThread */
  double interval;
} StkSpeedscope;

StkSpeedscope *stk_speedscope_parse (StkReader *reader);
void stk_speedscope_free (StkSpeedscope *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkSpeedscope, stk_speedscope_free)

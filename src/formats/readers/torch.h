/* What is peculiar to the Chrome traces of torch.profiler. */
#pragma once

#include "formats/readers/trace-event.h"

typedef enum
{
  STK_TORCH_OTHER,
  STK_TORCH_NATIVE, /* an operator, a call of CUDA, or a label that torch itself sets */
  STK_TORCH_KERNEL, /* work on a GPU */
  STK_TORCH_STEP,   /* marks one step of training */
  STK_TORCH_COVER,  /* spans other events, and is no work itself */
} StkTorchKind;

StkTorchKind stk_torch_classify (const StkTraceEvent *event);

/* torch writes the names of events without JSON's escapes. This is a StkJsonMender for them: it
 * turns backslashes into slashes, quotes into apostrophes, and control characters into blanks. */
typedef struct
{
  StkFeed *feed;
  guint64 done; /* the place in the file up to which names have been looked at */
  gulong n_mended;
} StkTorchMender;

void stk_torch_mend_names (gsize length, gpointer mender);

typedef struct
{
  gint64 start, end;
} StkInterval;

/* The time that at least one of them covers, since a GPU's streams run at once. Sorts them. */
gint64 stk_intervals_measure (GArray *intervals);

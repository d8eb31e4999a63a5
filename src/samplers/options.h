/* How to sample. */
#pragma once

#include "model/recording-info.h"

#define STK_DEFAULT_RATE 100

typedef struct
{
  double duration; /* wall seconds; 0 for "until stopped" */
  int rate;        /* samples a second; 0 picks one that the sampler can keep */
  StkMode mode;
  gboolean blocking;       /* exact stacks, which pause the target */
  gboolean native;         /* native frames; these pause it too */
  gboolean svg_record;     /* keep py-spy's own SVG as the record */
  gboolean save_arguments; /* keep the values in command lines that are not plainly harmless */
} StkRecordOptions;

#define STK_RECORD_OPTIONS_INIT                                                                    \
  {                                                                                                \
    .duration = 30, .mode = STK_MODE_WALL                                                          \
  }

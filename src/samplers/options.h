/* How to sample. */
#pragma once

#include "model/recording-info.h"

#define STK_DEFAULT_RATE 100

typedef enum
{
  STK_SAMPLERS_AUTO,
  STK_SAMPLERS_EXTERNAL, /* only py-spy, which is called external since the user installs it */
  STK_SAMPLERS_PROBE,
} StkSamplerChoice;

typedef struct
{
  double duration; /* wall seconds; 0 for "until stopped" */
  int rate;        /* samples a second; 0 picks one that the sampler can keep */
  StkMode mode;
  gboolean blocking;       /* exact stacks, which pause the target */
  gboolean native;         /* native frames; these pause it too */
  gboolean svg_record;     /* keep py-spy's own SVG as the record */
  gboolean save_arguments; /* keep the values in command lines that are not plainly harmless */
  StkSamplerChoice samplers;
  double delay;         /* seconds before sampling begins */
  gboolean as_fallback; /* this sampler's record is used only if the other's fails */
  gboolean in_segments; /* the trace starts afresh every few seconds, so that old parts can go */
} StkRecordOptions;

#define STK_RECORD_OPTIONS_INIT                                                                    \
  {                                                                                                \
    .duration = 30, .mode = STK_MODE_WALL                                                          \
  }

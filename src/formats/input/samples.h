/* Samples with timestamps, which may come slightly out of order. */
#pragma once

#include "formats/input/reader.h"

typedef struct
{
  guint32 thread;
  guint32 node;
  double time; /* seconds from any origin */
  double weight;
} StkSample;

/* Adds the weight to the profile, and keeps the sample in `samples` if the order is wanted. */
void stk_samples_add (GArray *samples, StkReader *reader, StkSample sample);

/* Gives each sample a span, of the profile's interval where it has one. */
void stk_samples_place (GArray *samples, StkReader *reader);

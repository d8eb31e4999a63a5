/* Compares two recordings of a running job by the time that a step, or a request, takes. */
#pragma once

#include "model/capture.h"

typedef struct
{
  double before, after;             /* seconds for a step */
  double noise;                     /* seconds by which they may differ though nothing changed */
  double steps_before, steps_after; /* that each recording holds */
  gboolean of_requests;             /* the time spent waiting for them is left out */
} StkPace;

/* FALSE unless both have traces in which the same loop shows. */
gboolean stk_pace_compare (const StkCapture *before, const StkCapture *after, StkPace *pace);

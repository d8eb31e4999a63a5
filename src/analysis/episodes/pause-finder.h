/* Reads a job's samples as they come, each once, and finds its pauses. */
#pragma once

#include "analysis/episodes/pause.h"
#include "model/capture.h"

typedef struct StkPauseFinder StkPauseFinder;

/* Each array holds StkPause, which later calls keep up to date. */
typedef struct
{
  GPtrArray *pauses; /* the new ones */
  GPtrArray *stills; /* of all threads that have been on one line for `stall` seconds */
  gboolean still_is_news;
} StkPauseNews;

StkPauseFinder *stk_pause_finder_new (double stall);
void stk_pause_finder_free (StkPauseFinder *self);

/* `capture` has the processes that are sampled, with all that is new and perhaps more, always on
 * the same axis. The result is good until the next call. */
StkPauseNews stk_pause_finder_read (StkPauseFinder *self, const StkCapture *capture);

/* Makes a pause routine: the next one there has to be several times as long. */
void stk_pause_finder_excuse (StkPauseFinder *self, const StkPause *pause);

/* The last minutes of a job, as the probe's traces. Times are seconds since the history began. Any
 * thread may call these. */
#pragma once

#include "analysis/episodes/alarm.h"

typedef struct StkHistory StkHistory;

/* Takes `recording` over: its start is the history's, and excerpts get its other facts. */
StkHistory *stk_history_new (StkRecordingInfo *recording, double seconds);
StkHistory *stk_history_ref (StkHistory *self);
void stk_history_unref (StkHistory *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkHistory, stk_history_unref)

double stk_history_get_time (const StkHistory *self);

/* Each adds it, or brings it up to date. `error` (in English) says why the host is lost now. */
void stk_history_set_host (StkHistory *self, const char *name, double clock_offset,
                           const char *error, double now);
void stk_history_set_process (StkHistory *self, const StkProcess *process, double now);

void stk_history_append (StkHistory *self, const StkProcess *process, GBytes *data, double now);
void stk_history_end_run (StkHistory *self, const StkProcess *process, StkOutcome outcome,
                          const char *detail, gboolean exited, double now);

/* The chunks of a dump by the probe. */
void stk_history_set_dump (StkHistory *self, const StkProcess *process, GBytes *chunks);

typedef struct
{
  double since;      /* or a few seconds earlier */
  guint n_processes; /* at most so many, of those that run and are no workers; 0 for all */
  gboolean with_dumps;
} StkExcerpt;

/* A capture on the history's axis, whose processes have their traces as artefacts and have not been
 * read. A process's `offset` is about when its trace begins. */
StkCapture *stk_history_excerpt (StkHistory *self, StkExcerpt what);

/* Moves the start of such a capture to just before its first sample. Gives the seconds. */
double stk_excerpt_rebase (StkCapture *excerpt);

/* Reads its traces. Blocks. */
void stk_excerpt_read (StkCapture *excerpt);

/* It does not hold a reference. */
StkPast stk_history_get_past (StkHistory *self);

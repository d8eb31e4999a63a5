/* One process of a capture: what it is, how sampling it went, and what the samplers gave. An
 * unknown number is -1 and an unknown string NULL. */
#pragma once

#include "model/counters.h"
#include "model/dump.h"
#include "model/outcome.h"
#include "model/recording-info.h"
#include "process/process.h"

/* The kernel's figures for a thread. Times and switches are the growth over the recording; the
 * state is from its end. */
typedef struct
{
  gint64 tid;
  gint64 namespace_tid; /* as the process itself sees it, where that differs */
  char *name;
  double cpu_seconds;
  double runqueue_seconds;
  gint64 voluntary_switches;
  gint64 involuntary_switches;
  char *state; /* the kernel's letter: "R", "S", "D", "T" */
  char *wchan;
} StkThreadClock;

typedef enum
{
  STK_ARTEFACT_RECORD, /* every sample */
  STK_ARTEFACT_SVG,
  STK_ARTEFACT_START_DUMP,
  STK_ARTEFACT_DUMP,
  STK_ARTEFACT_TRACE, /* the probe's chunks */
} StkArtefactKind;

/* Something that a sampler handed over, in its own format. */
typedef struct
{
  StkArtefactKind kind;
  const char *sampler; /* a static name */
  GBytes *bytes;
} StkArtefact;

typedef struct
{
  guint32 index; /* in the capture, and in its profile's processes */
  StkProcess *info;

  /* How sampling went. */
  const char *sampler; /* the static name of the one whose stacks are used */
  StkMode mode;
  double offset;  /* seconds from the recording's start to this process's first sample */
  double seconds; /* wall time */
  int rate;
  gint64 samples; /* as the sampler counted them */
  gint64 errors;
  gboolean exited; /* it ended while it was recorded */
  gboolean joined; /* it began while the others were recorded */
  StkOutcome outcome;
  StkOutcome other_outcome; /* of the other sampler; OK also if that was not asked for */
  char *detail;             /* what the sampler or the host said, for the outcome's message */
  GArray *clocks;           /* StkThreadClock */

  /* What is still to be saved. A capture that was read from the disk has none. */
  GArray *artefacts; /* StkArtefact */

  /* What has been read. */
  GArray *threads;       /* guint32 ids of its threads in the profile; fits StkQuery */
  double total;          /* their weight; 0 when it was not sampled */
  double interval;       /* in a set that is summed as time, the seconds of one sample; may be 0 */
  StkCounters *counters; /* NULL unless its samples are from a trace */
  StkDump *dump;         /* may be NULL; for a recording, from its end */
  StkDump *start_dump;   /* may be NULL */
  char *source;          /* the file that it came from, for an imported profile; else NULL */
  char *svg;             /* its flame graph, relative to the report folder; may be NULL */
} StkRecordedProcess;

/* Takes `info` over. */
StkRecordedProcess *stk_recorded_process_new (StkProcess *info);
/* Without its artefacts, and without what has been read. */
StkRecordedProcess *stk_recorded_process_copy_facts (const StkRecordedProcess *self);
void stk_recorded_process_free (StkRecordedProcess *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkRecordedProcess, stk_recorded_process_free)

/* `detail` may be NULL. */
void stk_recorded_process_set_outcome (StkRecordedProcess *self, StkOutcome outcome,
                                       const char *detail);

/* Holds a reference to `bytes`, unless they are empty. */
void stk_recorded_process_add_artefact (StkRecordedProcess *self, StkArtefactKind kind,
                                        const char *sampler, GBytes *bytes);

/* Adds a thread about which nothing else is known yet. */
StkThreadClock *stk_recorded_process_add_clock (StkRecordedProcess *self, gint64 tid);

/* By either of its ids; NULL if there is none. */
const StkThreadClock *stk_recorded_process_find_clock (const StkRecordedProcess *self, gint64 tid);

/* The CPU time of all its threads, or -1. */
double stk_recorded_process_get_cpu_seconds (const StkRecordedProcess *self);

/* "node1/1236"; for a process without a pid, something else that no other in its capture has. */
char *stk_recorded_process_dup_id (const StkRecordedProcess *self);

/* What went wrong with it and what to do about it; NULL if all went well. */
char *stk_recorded_process_dup_message (const StkRecordedProcess *self);

/* Pointers to each StkDumpFrame of the threads and tasks in both of its dumps. */
GPtrArray *stk_recorded_process_list_dump_frames (const StkRecordedProcess *self);

/* Adds the GArray of frames of each thread, and of each group of tasks, in its two dumps. */
void stk_recorded_process_add_dump_stacks (const StkRecordedProcess *self, GPtrArray *stacks);

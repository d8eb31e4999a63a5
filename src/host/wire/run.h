/* One run of a sampler on one process: what to do, and what came of it. */
#pragma once

#include "host/wire/message.h"

typedef void (*StkRunDataFunc) (GBytes *data, gpointer user_data);

typedef struct
{
  StkProgram program;
  gboolean dump; /* one look at every thread; else a recording */
  StkRunFlags flags;
  guint rate;      /* record: 1 to STK_MAX_RATE */
  double duration; /* record: wall seconds from the first sample; 0 for "until stopped" */
  double
      patience; /* seconds before a program that makes no progress is killed; 0 for the default */
  StkRunDataFunc take_data; /* gets the output as it comes, so the result has none; may be NULL */
  gpointer take_data_user;
} StkRunOptions;

/* Totals since the thread started. An unknown number is -1 and an unknown string NULL. */
typedef struct
{
  gint64 tid;
  gint64 namespace_tid; /* as the process itself sees it, where that differs */
  char *name;
  char state;
  char *wchan;
  double cpu_seconds;
  double runqueue_seconds;
  gint64 voluntary_switches;
  gint64 involuntary_switches;
} StkKernelThread;

typedef struct
{
  int exit_status;    /* -1 after a signal */
  int signal;         /* 0 for none */
  gboolean timed_out; /* it was killed for making no progress */
  gboolean as_root;
  gboolean target_exited;
  int target_status; /* its wait status then, where the kernel tells; else -1 */
  double seconds;    /* wall time for which it sampled; 0 if it never did */
  char *out;         /* its status lines; never NULL */
  char *err;         /* never NULL */
  GBytes *data;      /* the record or the dump; never NULL, but may be empty */
  GArray *before;    /* StkKernelThread when sampling began; empty for a dump */
  GArray *after;     /* and when it ended; empty if the target was gone */
} StkRunResult;

typedef void (*StkRunStartedFunc) (gpointer user_data);

StkRunResult *stk_run_result_new (void);
void stk_run_result_free (StkRunResult *self);

/* Take in a THREAD reply (FALSE if there are too many), and the DONE reply. */
gboolean stk_run_result_add_thread (StkRunResult *self, const StkMessage *reply,
                                    gint64 ticks_per_second);
void stk_run_result_set_end (StkRunResult *self, const StkMessage *reply);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkRunResult, stk_run_result_free)

/* What is known about a recording besides its stacks: the contents of facts/. Any of it may be
 * missing: an unknown number is -1 and an unknown string NULL. Strings are owned. */
#pragma once

#include "process/role.h"

typedef enum
{
  STK_MODE_UNKNOWN,
  STK_MODE_WALL,
  STK_MODE_CPU,
  STK_MODE_GIL,
} StkMode;

/* "wall", "cpu", "gil"; NULL when unknown. */
const char *stk_mode_to_string (StkMode mode);
StkMode stk_mode_from_string (const char *name);

/* Times and switches are the growth over the recording; the wait state is from its end. */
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
} StkThreadFacts;

typedef struct
{
  char *host;
  int pid;
  int ppid;
  StkRole role;
  int rank;
  int local_rank;
  int world_size;
  char *name;
  char *user;
  GStrv command; /* with secrets masked */
  char *cwd;
  char *container;
  char *runtime_kind;
  char *runtime_prefix;
  double age; /* seconds for which it had run when the recording began */

  StkMode mode;
  double offset;  /* seconds from the recording's start to this process's first sample */
  double seconds; /* wall time */
  int rate;
  gint64 samples; /* as py-spy reported them */
  gint64 errors;
  gboolean exited; /* it ended while it was recorded */
  char *outcome;   /* a name from process/outcome.h; "ok" when all went well */
  char *detail;    /* what py-spy or the host said, for the outcome's message */
  GArray *threads; /* StkThreadFacts */
} StkFacts;

StkFacts *stk_facts_new (int pid);
StkFacts *stk_facts_copy (const StkFacts *self);
void stk_facts_free (StkFacts *self);

/* Adds a thread about which nothing else is known yet. */
StkThreadFacts *stk_facts_add_thread (StkFacts *self, gint64 tid);

/* By either of its ids; NULL if there is none. */
const StkThreadFacts *stk_facts_find_thread (const StkFacts *self, gint64 tid);

/* "node1/1236", or "1236" without a host. */
char *stk_facts_dup_id (const StkFacts *self);

typedef struct
{
  char *name;
  char *py_spy_version;
  double clock_offset; /* seconds that its clock is ahead; NAN when unknown */
  char *error;         /* why it was not reached, or was lost */
} StkHostFacts;

typedef struct
{
  char *kind; /* "record", "command", "dump" or "live" */
  char *name; /* of the job or process */
  char *job_kind;
  GDateTime *started;
  GDateTime *ended;
  char *stakeout_version;
  GArray *hosts; /* StkHostFacts */

  double duration; /* as asked for; 0 for "until stopped" */
  int rate;        /* as asked for; 0 for automatic */
  StkMode mode;
  gboolean blocking;
  gboolean native;
  gboolean svg_record;
  gboolean elevated;
  gboolean save_arguments;

  /* Of a recorded command. */
  GStrv command;
  int exit_status;
  int exit_signal;
  gboolean still_running;
} StkRecordingFacts;

StkRecordingFacts *stk_recording_facts_new (void);
void stk_recording_facts_free (StkRecordingFacts *self);
StkHostFacts *stk_recording_facts_add_host (StkRecordingFacts *self, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkFacts, stk_facts_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkRecordingFacts, stk_recording_facts_free)

/* By rank, then host ("node2" before "node10") and pid. */
int stk_facts_compare (const StkFacts *a, const StkFacts *b);

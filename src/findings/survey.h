/* What every rule starts from: stacks with their meaning, joined with what the kernel said about
 * their threads, and processes sorted into peers. */
#pragma once

#include "findings/reading.h"
#include "findings/tally.h"
#include "profile/evidence.h"

#define STK_MOST_BLOCKED 6
/* Timers and heartbeats use less than this of a core, and any real work uses more. */
#define STK_QUIET_CORES 0.05

typedef struct StkSurveyProcess StkSurveyProcess;

typedef struct
{
  guint32 id; /* in the profile */
  StkSurveyProcess *process;
  const StkThreadFacts *facts; /* may be NULL */
  GArray *stacks;              /* StkStack that have frames */
  double total;
  double waiting; /* the weight whose frames say that it waits, or may */
  double meeting; /* the weight in collectives and loaders */
  double resting; /* the weight of waits for work */
  guint32 usual;  /* its heaviest stack; STK_NONE without stacks */
  double steady;  /* the weight at the spot of `usual` */

  double cores;  /* the share of its time that it ran; -1 when unknown */
  double queued; /* the share in which it waited for a core; 0 when unknown */

  /* Stacks that wait in a call without a frame: all that may, or those listed. */
  gboolean all_blocked;
  guint32 blocked[STK_MOST_BLOCKED];
  guint n_blocked;
  StkMeaning kernel_wait; /* what those wait for, if the kernel tells */

  gboolean main;
  gboolean working;
  gboolean contends; /* for the GIL */
} StkSurveyThread;

struct StkSurveyProcess
{
  const StkSubject *subject;
  GPtrArray *threads;    /* StkSurveyThread */
  StkSurveyThread *lead; /* the thread that does the process's job; NULL without stacks */
  double ticks;          /* the weight of a thread that was sampled all the time */
  double samples;        /* how many samples that is */
  gboolean sees_waits;   /* waiting threads were sampled too */
  gboolean poor_coverage;
  gboolean usable;    /* it has enough good samples for conclusions */
  gboolean explained; /* an earlier rule has said where its time goes */
};

typedef struct
{
  StkRole role;
  GPtrArray *members; /* StkSurveyProcess, by rank, then host and pid */
} StkPeers;

typedef struct
{
  const StkEvidence *evidence;
  const StkProfile *profile; /* the evidence's, or one made from its dumps */
  gboolean of_dumps;
  StkReading *readings;
  StkSurveyThread *threads;    /* one for each thread of the profile */
  StkSurveyProcess *processes; /* one for each subject */
  guint32 n_processes;
  GPtrArray *peers; /* StkPeers, ranks first */

  /*< private >*/
  StkEvidence *snapshots;
} StkSurvey;

/* Both borrow `evidence`. */
StkSurvey *stk_survey_new (const StkEvidence *evidence);
StkSurvey *stk_survey_new_for_dumps (const StkEvidence *evidence);
void stk_survey_free (StkSurvey *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkSurvey, stk_survey_free)

/* The reading of one of the thread's stacks, with waits that have no frame filled in. */
StkReading stk_survey_read (const StkSurvey *self, const StkSurveyThread *thread, guint32 node);

/* The share of the recording in which it was off the CPU, and no frame says why. */
double stk_survey_unexplained (const StkSurveyThread *thread);

guint32 stk_survey_spot (const StkSurvey *self, guint32 node);
guint32 stk_survey_headline (const StkSurvey *self, guint32 node);

/* The stack's innermost frame of the user's own, else its spot. A comprehension or a lambda counts
 * as the function around it. */
guint32 stk_survey_site (const StkSurvey *self, guint32 node);

/* Whether the kernel's figures show that its threads, native ones too, did any work. */
gboolean stk_survey_used_cpu (const StkSurveyProcess *process);

/* The members that have enough good samples, and that no rule has explained yet. */
GPtrArray *stk_peers_list_open (const StkPeers *self);

/* The id of a node's frame. Equal places in different stacks have the same. */
static inline guint32
stk_survey_frame (const StkSurvey *self, guint32 node)
{
  return self->profile->trie.nodes[node].key;
}

static inline guint32
stk_survey_function (const StkSurvey *self, guint32 node)
{
  return stk_profile_leaf (self->profile, node).function;
}

static inline StkStack
stk_survey_stack (const StkSurveyThread *thread, guint index)
{
  return g_array_index (thread->stacks, StkStack, index);
}

/* The steps of stk_survey_new(), each in a file of its own. */
void stk_survey_find_blocked (const StkSurvey *self, StkSurveyProcess *process);
void stk_survey_find_contenders (StkSurveyProcess *process);
void stk_survey_find_working (const StkSurvey *self, StkSurveyProcess *process);
GPtrArray *stk_survey_find_peers (const StkSurvey *self);

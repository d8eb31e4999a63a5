/* What every rule starts from: stacks with their meaning, joined with what the kernel said about
 * their threads, and processes sorted into peers. */
#pragma once

#include "analysis/classify/stack-class.h"
#include "analysis/tally.h"
#include "model/capture.h"

#define STK_MOST_BLOCKED 6
/* Timers and heartbeats use less than this of a core, and any real work uses more. */
#define STK_QUIET_CORES 0.05

typedef struct StkProcessActivity StkProcessActivity;

typedef struct
{
  guint32 id; /* in the profile */
  StkProcessActivity *process;
  const StkThreadClock *clock; /* may be NULL */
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
} StkThreadActivity;

struct StkProcessActivity
{
  const StkRecordedProcess *recorded;
  GPtrArray *threads;      /* StkThreadActivity */
  StkThreadActivity *lead; /* the thread that does the process's job; NULL without stacks */
  double ticks;            /* the weight of a thread that was sampled all the time */
  double samples;          /* how many samples that is */
  gboolean sees_waits;     /* waiting threads were sampled too */
  gboolean poor_coverage;
  gboolean usable;    /* it has enough good samples for conclusions */
  gboolean explained; /* an earlier rule has said where its time goes */
};

typedef struct
{
  StkRole role;
  GPtrArray *members; /* StkProcessActivity, by rank, then host and pid */
} StkPeers;

typedef struct
{
  const StkCapture *capture;
  const StkProfile *profile; /* the evidence's, or one made from its dumps */
  gboolean of_dumps;
  StkStackClass *classes;
  StkThreadActivity *threads;    /* one for each thread of the profile */
  StkProcessActivity *processes; /* one for each process */
  guint32 n_processes;
  GPtrArray *peers; /* StkPeers, ranks first */

  /*< private >*/
  StkCapture *snapshots;
} StkActivity;

/* Both borrow `capture`. */
StkActivity *stk_activity_new (const StkCapture *capture);
StkActivity *stk_activity_new_for_dumps (const StkCapture *capture);
void stk_activity_free (StkActivity *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkActivity, stk_activity_free)

/* The reading of one of the thread's stacks, with waits that have no frame filled in. */
StkStackClass stk_activity_classify (const StkActivity *self, const StkThreadActivity *thread,
                                     guint32 node);

/* The share of the recording in which it was off the CPU, and no frame says why. */
double stk_activity_unexplained (const StkThreadActivity *thread);

guint32 stk_activity_wait_frame (const StkActivity *self, guint32 node);
guint32 stk_activity_title_frame (const StkActivity *self, guint32 node);

/* The stack's innermost frame of the user's own, else its spot. A comprehension or a lambda counts
 * as the function around it. */
guint32 stk_activity_own_frame (const StkActivity *self, guint32 node);

/* Whether the kernel's figures show that its threads, native ones too, did any work. */
gboolean stk_activity_used_cpu (const StkProcessActivity *process);

/* The members that have enough good samples, and that no rule has explained yet. */
GPtrArray *stk_peers_list_open (const StkPeers *self);

/* The id of a node's frame. Equal places in different stacks have the same. */
static inline guint32
stk_activity_frame (const StkActivity *self, guint32 node)
{
  return self->profile->trie.nodes[node].key;
}

static inline guint32
stk_activity_function (const StkActivity *self, guint32 node)
{
  return stk_profile_leaf (self->profile, node).function;
}

static inline StkStack
stk_activity_stack (const StkThreadActivity *thread, guint index)
{
  return g_array_index (thread->stacks, StkStack, index);
}

/* The steps of stk_activity_new(), each in a file of its own. */
void stk_activity_find_blocked (const StkActivity *self, StkProcessActivity *process);
void stk_activity_find_contenders (StkProcessActivity *process);
void stk_activity_find_working (const StkActivity *self, StkProcessActivity *process);
GPtrArray *stk_activity_find_peers (const StkActivity *self);

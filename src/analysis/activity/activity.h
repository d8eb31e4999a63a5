/* What every rule starts from: stacks with their meaning, joined with what the kernel said about
 * their threads, and processes sorted into peers. */
#pragma once

#include "analysis/classify/status-class.h"
#include "analysis/tally.h"
#include "model/capture.h"
#include "model/profile/steps.h"

#define STK_MOST_BLOCKED 6
/* Timers and heartbeats use less than this of a core, and any real work uses more. */
#define STK_QUIET_CORES 0.05

typedef struct StkProcessActivity StkProcessActivity;

/* The wait in which a thread stood at the end of its trace. */
typedef struct
{
  StkStack stack; /* its node is STK_NONE if the thread was not waiting, or had ended */
  double seconds; /* 0 in a dump */
  double since;
  double longest_before; /* of its earlier waits in that place */
  gboolean whole;        /* it stood there from its first sample */
  gboolean asleep;       /* it was not woken meanwhile, so this is one call and not a series */
} StkStall;

typedef struct
{
  guint32 id; /* in the profile */
  StkProcessActivity *process;
  const StkThreadClock *clock; /* may be NULL */
  GArray *stacks;              /* StkStack that have frames */
  double total;
  double waiting; /* the weight whose frames say that it waits, or may */
  double in_step; /* the weight in collectives and loaders, where a training step waits */
  double resting; /* the weight of waits for work */
  guint32 usual;  /* its heaviest stack; STK_NONE without stacks */
  guint32 usual_status;
  double steady; /* the weight of the stacks that have the wait frame of `usual` */

  double cores;  /* the share of its time that it ran; -1 when unknown */
  double queued; /* the share in which it waited for a core; 0 when unknown */

  /* From a trace. */
  gboolean traced;
  gboolean ended;                    /* before its process did */
  double states[STK_N_STATES];       /* weights */
  const StkThreadCounters *counters; /* may be NULL */
  StkStall stall;
  guint backlog, backlog_before; /* items that wait for its pool, at the end and at the start */
  gboolean hosts_greenlets;      /* so whatever blocks it holds up an event loop */

  /* Without a trace: stacks that have more time than the thread had on a core, so that they must
   * wait in a call without a frame. All that may, or those listed. */
  gboolean all_blocked;
  guint32 blocked[STK_MOST_BLOCKED];
  guint n_blocked;
  StkMeaning kernel_wait; /* what those wait for, if the kernel tells */

  gboolean main;
  gboolean working;
  gboolean contends; /* for the GIL; without a trace, by its clocks */
} StkThreadActivity;

struct StkProcessActivity
{
  const StkRecordedProcess *recorded;
  GPtrArray *threads;      /* StkThreadActivity */
  StkThreadActivity *lead; /* the thread that does the process's job; NULL without stacks */
  double ticks; /* the length of its recording, as the weight of a thread that was always sampled */
  double samples;      /* how many samples that is */
  gboolean sees_waits; /* waiting threads were sampled too */
  gboolean traced;
  StkLoop *loop; /* of `lead`; NULL without a trace */
  gboolean poor_coverage;
  gboolean usable;    /* it has enough good samples for conclusions */
  gboolean explained; /* an earlier rule has said where its time goes */
};

typedef struct
{
  StkRole role;        /* STK_ROLE_RANK also for others that meet in collectives */
  GPtrArray *members;  /* StkProcessActivity, by rank, then host and pid */
  gboolean supervises; /* they are parents, or only wait for children */
} StkPeers;

typedef struct
{
  const StkCapture *capture;
  const StkProfile *profile; /* the evidence's, or one made from its dumps */
  gboolean of_dumps;
  StkStackClass *classes;         /* by node */
  StkStatusClass *status_classes; /* by status */
  StkThreadActivity *threads;     /* one for each thread of the profile */
  StkProcessActivity *processes;  /* one for each process */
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

/* The class of one of the thread's stacks, with all that is known about its state. */
StkStackClass stk_activity_classify (const StkActivity *self, const StkThreadActivity *thread,
                                     StkStack stack);
StkStackClass stk_activity_classify_usual (const StkActivity *self,
                                           const StkThreadActivity *thread);

/* Whether it has stood for the whole recording, or for far longer than it ever did before. */
gboolean stk_stall_is_long (const StkStall *self);
/* The same, in one wait from which it never woke. */
gboolean stk_stall_is_long_sleep (const StkStall *self);

/* The share of the recording in which it was off the CPU, and no frame says why. */
double stk_activity_unexplained (const StkThreadActivity *thread);

/* Whether the library code that the stack ends in passes through a function of this name. */
gboolean stk_activity_is_in_call (const StkActivity *self, guint32 node, const char *name);

/* Whether the stack passes through the function, and the weight of the thread's stacks that do. */
gboolean stk_activity_is_in_function (const StkActivity *self, guint32 node, guint32 function);
double stk_activity_weigh_function (const StkActivity *self, const StkThreadActivity *thread,
                                    guint32 function);

/* Whether the stack `node` is in the function in which the stack `gate` waits, and past that line.
 * Then it has what the other waits for: a row, a connection or a lock. */
gboolean stk_activity_is_past (const StkActivity *self, guint32 node, guint32 gate);

/* Whether it has threads that run no Python code, or may have. They can call back into it. */
gboolean stk_activity_has_native_threads (const StkProcessActivity *process);

/* As in stack-class.h. */
guint32 stk_activity_own_caller (const StkActivity *self, guint32 node);
guint32 stk_activity_wait_frame (const StkActivity *self, guint32 node);
guint32 stk_activity_title_frame (const StkActivity *self, guint32 node);

/* The stack's innermost frame of the user's own, else its wait frame. A comprehension or a lambda
 * counts as the function around it. */
guint32 stk_activity_own_frame (const StkActivity *self, guint32 node);

/* Whether the kernel's figures show that its threads, native ones too, did any work. */
gboolean stk_activity_used_cpu (const StkProcessActivity *process);

/* The members that have enough good samples, and that no rule has explained yet. */
GPtrArray *stk_peers_list_open (const StkPeers *self);

/* NULL unless it stands for a GPU of a trace. */
static inline const StkGpuUse *
stk_activity_gpu (const StkActivity *self, const StkProcessActivity *process)
{
  const StkGpuUse *gpu = &stk_profile_process (self->profile, process->recorded->index)->gpu;

  return gpu->whole > 0 ? gpu : NULL;
}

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

static inline const StkStatus *
stk_activity_status (const StkActivity *self, StkStack stack)
{
  return stk_profile_status (self->profile, stack.status);
}

/* A stack's place is the id of the frame that stk_activity_own_frame() finds: a line of code. */
static inline guint32
stk_activity_own_place (const StkActivity *self, guint32 node)
{
  return stk_activity_frame (self, stk_activity_own_frame (self, node));
}

static inline const GArray *
stk_activity_spans (const StkActivity *self, const StkThreadActivity *thread)
{
  return stk_profile_thread (self->profile, thread->id)->spans;
}

static inline StkStack
stk_span_get_stack (const StkSpan *span)
{
  return (StkStack){ span->node, 0, span->weight, span->status };
}

/* Whether it has states over time, for all its threads. */
static inline gboolean
stk_activity_has_trace (const StkActivity *self, const StkProcessActivity *process)
{
  return !self->of_dumps && process->traced && process->sees_waits
         && process->recorded->counters != NULL;
}

static inline gboolean
stk_activity_is_child (const StkProcessActivity *child, const StkProcessActivity *parent)
{
  return stk_process_is_child (child->recorded->info, parent->recorded->info);
}

/* Whether it lived for the whole recording, give or take its edges and lost samples. */
static inline gboolean
stk_thread_was_always_there (const StkThreadActivity *thread)
{
  const double least_share = 0.9;

  return thread->total >= least_share * thread->process->ticks;
}

/* The share of the recording that it spent in the state. */
static inline double
stk_thread_share_in (const StkThreadActivity *thread, StkState state)
{
  return thread->states[state] / thread->process->ticks;
}

static inline StkStack
stk_activity_stack (const StkThreadActivity *thread, guint index)
{
  return g_array_index (thread->stacks, StkStack, index);
}

/* The steps of stk_activity_new(), each in a file of its own. */
void stk_activity_find_blocked (const StkActivity *self, StkProcessActivity *process);
void stk_activity_find_stalls (const StkActivity *self, StkProcessActivity *process);
void stk_activity_find_contenders (StkProcessActivity *process);
void stk_activity_find_working (const StkActivity *self, StkProcessActivity *process);
GPtrArray *stk_activity_find_peers (const StkActivity *self);

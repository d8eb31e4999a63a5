/* The one model: every format reads into it, and every view, table and rule reads from it.
 *
 * One thread builds a profile. After that it is read-only, and any thread may hold a reference.
 * Fields are public for reading; all ids are indices. All strings are valid UTF-8. */
#pragma once

#include "model/profile/status.h"
#include "model/profile/trie.h"

typedef enum
{
  STK_UNIT_SAMPLES,
  STK_UNIT_SECONDS,
} StkUnit;

/* The format of dumps that are not all py-spy's. */
#define STK_ANY_DUMP_FORMAT "stack-dump"

/* What a reader of the figures has to be told. */
typedef enum
{
  STK_CAVEAT_ESTIMATED_STACKS = 1 << 0, /* rebuilt from caller-callee pairs */
  STK_CAVEAT_PRUNED = 1 << 1,           /* from an SVG, which leaves out narrow frames */
  STK_CAVEAT_APPROXIMATE_TIME = 1 << 2, /* samples have an order but no timestamps */
} StkCaveats;

typedef struct
{
  const char *name; /* bare: "forward" */
  const char *file; /* "" when unknown; the library of a native function */
  gboolean native;
  gboolean library;     /* not the user's own code; native functions never are */
  const char *qualname; /* "Model.forward"; NULL when unknown, or the same as `name` */
  gboolean coroutine;   /* it is known to be an `async def` */
  guint32 first_line;   /* tells two lambdas, or a getter and its setter, apart; 0 when unknown */
} StkFunction;

/* Whose code it is; see own-code.h. */
typedef enum
{
  STK_OWNER_BY_PATH,
  STK_OWNER_USER,
  STK_OWNER_LIBRARY,
} StkOwner;

static inline void
stk_function_set_owner (StkFunction *self, StkOwner owner)
{
  if (owner != STK_OWNER_BY_PATH)
    self->library = self->native || owner == STK_OWNER_LIBRARY;
}

typedef struct
{
  guint32 function;
  guint32 line; /* 0 when unknown */
} StkFrame;

/* The weight of one stack with one status in one thread. STK_ROOT is the stack without frames. */
typedef struct
{
  guint32 node;
  guint32 calls; /* times that the leaf was entered; 0 when the format does not say */
  double weight;
  guint32 status; /* 0 when unknown */
} StkStack;

/* A stretch of time in which a thread had one stack and status. Times are seconds on the profile's
 * axis. */
typedef struct
{
  double start;
  double end;
  double weight;
  guint32 node;
  guint32 status;
} StkSpan;

/* The function that stands for the time of a marked step outside all its events. */
#define STK_UNTRACED_NAME "(untraced code)"

/* A trace shows each GPU as a process. */
typedef struct
{
  double busy;  /* seconds in which at least one kernel or copy ran */
  double whole; /* seconds of the trace; 0 unless this is a GPU */
} StkGpuUse;

typedef struct
{
  const char *host;    /* NULL when unknown */
  const char *label;   /* for people: "Rank 2", a command, a file name; NULL when unknown */
  int pid;             /* -1 when unknown */
  int rank;            /* -1 when it has none */
  double step_seconds; /* the median, where a trace marks its steps; else 0 */
  StkGpuUse gpu;
} StkProfileProcess;

typedef struct
{
  guint32 process;
  gint64 tid;       /* -1 when unknown */
  const char *name; /* "" when unknown */
  guint flags;      /* STK_THREAD_IS_MAIN and the like; 0 without a trace */
  double total;
  GArray *stacks; /* StkStack, one per node and status */
  GArray *spans;  /* StkSpan in time order, without overlap; empty when there is no order */
} StkThread;

/* Figures that a call-graph format (pstats, callgrind) states outright. With `caller` STK_NONE they
 * are the callee's own row; otherwise they are the part of it that came from that caller. */
typedef struct
{
  guint32 caller;
  guint32 callee;
  guint64 calls;
  double self;
  double total;
  guint32 thread; /* whose stacks these figures stand in for */
} StkStatedCall;

/* The time that a line profiler states for one line, callees included. */
typedef struct
{
  guint32 function;
  guint32 line;
  guint64 calls;
  double total;
} StkStatedLine;

typedef struct
{
  StkUnit unit;
  StkCaveats caveats;
  const char *format; /* a static name such as "speedscope"; NULL for a mix */
  double interval;    /* seconds that one sample stands for; 0 when unknown or not sampled */
  double total;
  double start, end; /* of all spans; equal when there are none */

  GArray *functions;    /* StkFunction */
  GArray *frames;       /* StkFrame */
  StkTrie trie;         /* keys are frames, from the outermost call */
  GArray *statuses;     /* StkStatus; the first is the unknown one */
  GArray *processes;    /* StkProfileProcess */
  GArray *threads;      /* StkThread */
  GArray *stated;       /* StkStatedCall; tables prefer these to the stacks */
  GArray *stated_lines; /* StkStatedLine; likewise */

  /* For those who bound its memory. */
  gsize n_stacks, n_spans;       /* of all threads */
  gsize text_size, longest_text; /* of the distinct strings */

  /*< private >*/
  struct StkProfileIndex *index;
} StkProfile;

StkProfile *stk_profile_new (StkUnit unit);
StkProfile *stk_profile_ref (StkProfile *self);
void stk_profile_unref (StkProfile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkProfile, stk_profile_unref)

/* A copy, as valid UTF-8, that lives as long as the profile. NULL stays NULL. */
const char *stk_profile_intern (StkProfile *self, const char *text);

/* These find or add. `qualname` and `file` may be NULL. */
guint32 stk_profile_add_function (StkProfile *self, const char *name, const char *file,
                                  gboolean native);
guint32 stk_profile_add_python_function (StkProfile *self, const char *name, const char *qualname,
                                         const char *file, guint32 first_line);
guint32 stk_profile_copy_function (StkProfile *self, const StkFunction *function);
guint32 stk_profile_add_frame (StkProfile *self, guint32 function, guint32 line);
guint32 stk_profile_add_node (StkProfile *self, guint32 parent, guint32 frame);
guint32 stk_profile_add_status (StkProfile *self, const StkStatus *status);

/* These always add. */
guint32 stk_profile_add_process (StkProfile *self, const char *host, int pid, int rank,
                                 const char *label);
guint32 stk_profile_add_thread (StkProfile *self, guint32 process, gint64 tid, const char *name);

/* Adds to a stack's weight. Weights that are negative or not finite count as 0. */
void stk_profile_add_weight (StkProfile *self, guint32 thread, guint32 node, double weight,
                             guint32 calls);

/* The same with a status. */
void stk_profile_add_stack (StkProfile *self, guint32 thread, StkStack stack);

/* Adds the weight as well as its place in time. Call it in time order for each thread. Spans
 * that touch and have one stack are joined. */
void stk_profile_add_span (StkProfile *self, guint32 thread, guint32 node, double start, double end,
                           double weight);

/* Only the place in time, of weight that has been added already. */
void stk_profile_place_span (StkProfile *self, guint32 thread, StkSpan span);

typedef struct
{
  /* The process of `self` that takes all threads, or STK_NONE to copy the processes. */
  guint32 process;
  /* Threads of that process with the same id and name become one. */
  gboolean join_threads;
  gboolean drop_order;
  /* The threads (guint32) of `other` to take; NULL for all. */
  const GArray *threads;
  /* For each function of `other`, whether it loses its qualified name; NULL for none. */
  const guint8 *unqualify;
  /* Likewise for its first line. */
  const guint8 *drop_first_line;
  double weight_scale;
  /* A span's time t becomes t * time_scale + time_offset. */
  double time_scale;
  double time_offset;
} StkMerge;

#define STK_MERGE_INIT                                                                             \
  {                                                                                                \
    .process = STK_NONE, .weight_scale = 1, .time_scale = 1                                        \
  }

/* Adds all of `other`. `how` may be NULL. */
void stk_profile_merge (StkProfile *self, const StkProfile *other, const StkMerge *how);

gboolean stk_profile_has_order (const StkProfile *self);

/* Whether any of its samples has a status. */
gboolean stk_profile_has_states (const StkProfile *self);

/* Whether it holds measured times, not samples. */
gboolean stk_profile_is_trace (const StkProfile *self);

/* Whether it holds Python frames and native ones, so that "Python only" makes a difference. */
gboolean stk_profile_is_mixed (const StkProfile *self);

/* As stk_format_frame(), with the file shortened as py-spy does. */
char *stk_profile_format_frame (const StkProfile *self, StkFrame frame);

/* Its name for people, and for formats that have room for only one. */
static inline const char *
stk_function_get_label (const StkFunction *self)
{
  return self->qualname != NULL ? self->qualname : self->name;
}

/* By its bare name or its qualified one. */
gboolean stk_function_is_named (const StkFunction *self, const char *name);

static inline StkFunction *
stk_profile_function (const StkProfile *self, guint32 function)
{
  return &g_array_index (self->functions, StkFunction, function);
}

static inline StkFrame
stk_profile_frame (const StkProfile *self, guint32 frame)
{
  return g_array_index (self->frames, StkFrame, frame);
}

/* The innermost frame of the stack `node`, which is not STK_ROOT. */
static inline StkFrame
stk_profile_leaf (const StkProfile *self, guint32 node)
{
  return stk_profile_frame (self, self->trie.nodes[node].key);
}

static inline guint32
stk_profile_parent (const StkProfile *self, guint32 node)
{
  return self->trie.nodes[node].parent;
}

static inline const StkStatus *
stk_profile_status (const StkProfile *self, guint32 status)
{
  return &g_array_index (self->statuses, StkStatus, status);
}

static inline StkThread *
stk_profile_thread (const StkProfile *self, guint32 thread)
{
  return &g_array_index (self->threads, StkThread, thread);
}

static inline StkProfileProcess *
stk_profile_process (const StkProfile *self, guint32 process)
{
  return &g_array_index (self->processes, StkProfileProcess, process);
}

/* Whether it was made of py-spy dumps, with one sample for each thread. */
gboolean stk_profile_is_dump (const StkProfile *profile);

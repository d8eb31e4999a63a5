/* The stacks of one process's threads at one moment. Strings are owned and valid UTF-8. */
#pragma once

#include "model/profile/profile.h"

typedef struct
{
  char *name;
  char *value; /* NULL when py-spy could not read it */
  gboolean is_argument;
} StkDumpLocal;

typedef struct
{
  char *name;
  char *qualname;   /* as in StkFunction */
  char *file;       /* full where known; "" when unknown */
  char *short_file; /* NULL when unknown */
  guint32 line;
  guint32 first_line; /* as in StkFunction */
  gboolean native;
  gboolean coroutine;
  StkOwner owner;
  GArray *locals; /* StkDumpLocal; NULL unless they were asked for */
} StkDumpFrame;

typedef struct
{
  gint64 tid; /* the kernel's; -1 when unknown */
  char *name; /* NULL when unknown */
  gboolean active;
  gboolean owns_gil;
  gboolean state_is_unknown; /* the dumper does not say whether it runs */
  GArray *frames;            /* StkDumpFrame, innermost first */
  StkStatus status;          /* only the probe knows these three */
  guint flags;               /* as in StkThread */
  guint backlog;             /* items that wait for its pool, where that is known */
} StkDumpThread;

/* Suspended asyncio tasks, or greenlets, that have the same stack. */
typedef struct
{
  StkTaskKind kind;
  gboolean ready;     /* they could run, and wait only for their turn */
  gboolean acquiring; /* they wait for a lock that has no frame */
  gboolean in_lock;   /* they are in an `async with` of a lock, or entering one */
  guint count;
  GPtrArray *names; /* of the first few */
  GArray *frames;   /* StkDumpFrame, innermost first */
} StkDumpTasks;

typedef struct
{
  int pid;                /* -1 when unknown */
  GArray *threads;        /* StkDumpThread */
  GArray *tasks;          /* StkDumpTasks */
  StkWait closed;         /* a connection whose other end has closed it, if the probe saw one */
  gboolean tasks_cut;     /* there are more tasks than the probe could read */
  guint n_unread_threads; /* the probe had no descriptors left for them */

  /*< private >*/
  GStringChunk *strings;
} StkDump;

StkDump *stk_dump_new (int pid);
void stk_dump_free (StkDump *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkDump, stk_dump_free)

/* These copy their strings. A returned pointer holds until the next addition to the same array. */
StkDumpThread *stk_dump_add_thread (StkDump *self, gint64 tid, const char *name);
StkDumpFrame *stk_dump_add_frame (StkDumpThread *thread, const char *label, const char *file,
                                  const char *short_file, guint32 line, gboolean native);
void stk_dump_add_local (StkDumpFrame *frame, const char *name, const char *value,
                         gboolean is_argument);

StkDumpTasks *stk_dump_add_tasks (StkDump *self, StkTaskKind kind, guint count);

/* A copy whose strings live as long as the dump. */
StkStatus stk_dump_intern_status (StkDump *self, const StkStatus *status);

/* What the probe measured; else running or waiting, as other samplers tell. */
StkState stk_dump_thread_get_state (const StkDumpThread *thread);

/* Sets both names from one that may be qualified. `file` and `native` must be set before. */
void stk_dump_frame_set_label (StkDumpFrame *frame, const char *label);
const char *stk_dump_frame_get_label (const StkDumpFrame *frame);

const char *stk_dump_frame_get_short_file (const StkDumpFrame *frame);
gboolean stk_dump_frame_is_library (const StkDumpFrame *frame);

/* "work (app.py:7)" */
char *stk_dump_frame_describe (const StkDumpFrame *frame);

/* Returns the node of the thread's stack; STK_ROOT when it has no frames. */
guint32 stk_dump_thread_add_to_profile (const StkDumpThread *thread, StkProfile *profile);

/* The same for the frames of tasks. */
guint32 stk_dump_frames_add_to_profile (const GArray *frames, StkProfile *profile);

/* Appends the stack `node` to `frames`, which are those of a thread or of tasks. */
void stk_dump_frames_add_stack (GArray *frames, const StkProfile *profile, guint32 node);

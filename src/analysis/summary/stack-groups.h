/* Merges the identical stacks in the dumps of a set of processes. Text is plain, in the calling
 * thread's locale, with control characters spelled out. */
#pragma once

#include "analysis/summary/task-groups.h"

typedef struct
{
  const StkRecordedProcess *process;
  const StkDumpThread *thread;
  gboolean needs_host; /* the dumps are from several hosts */
} StkStackMember;

/* Threads with the same Python frames, lines included. */
typedef struct
{
  GArray *members;   /* StkStackMember, by rank, then host and pid */
  GArray *frames;    /* StkDumpFrame of the first member, innermost first; may be empty */
  guint title_frame; /* the index of the frame that says best where they are */
  char *who;         /* "Ranks 0-2, 4-7", "Process 1234" */
  char *title;       /* "Ranks 0-2, 4-7 in all_reduce" */
  gboolean odd;      /* most of their peers are somewhere else */
  gboolean parked;   /* background threads that wait for work */
} StkStackGroup;

typedef struct
{
  StkCapture *capture; /* owns the dumps that the groups point into */
  GPtrArray *groups;   /* StkStackGroup: odd ones first, parked ones last */
  GPtrArray *tasks;    /* StkTaskGroup */

  /* "Ranks 0-2, 4-7 are in `all_reduce`; rank 3 is in `read_shard`." NULL without dumps. */
  char *summary;
} StkStackGroups;

/* Uses each process's `dump`, and leaves out those without one. Read-only and shared. */
StkStackGroups *stk_stack_groups_new (StkCapture *capture);
StkStackGroups *stk_stack_groups_ref (StkStackGroups *self);
void stk_stack_groups_unref (StkStackGroups *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkStackGroups, stk_stack_groups_unref)

/* Whether it has locals or native frames, in which its members may differ. */
gboolean stk_stack_group_has_details (const StkStackGroup *group);

/* The summary, then each group with its threads, frames and any locals. Ends with a newline. */
char *stk_stack_groups_to_text (const StkStackGroups *self);
char *stk_stack_group_to_text (const StkStackGroup *group);
char *stk_task_group_to_text (const StkTaskGroup *group);

/* "Rank 3, process 1234, thread MainThread: running, holds the GIL" */
char *stk_stack_member_describe (const StkStackMember *member);

/* Merges the suspended tasks and greenlets with like stacks in the dumps of a set of processes. */
#pragma once

#include "model/capture.h"

typedef struct
{
  StkTaskKind kind;
  guint count;
  GArray *processes;    /* guint32, each once */
  GPtrArray *names;     /* of the first few; they belong to the dumps */
  const GArray *frames; /* StkDumpFrame, innermost first; likewise */
  char *title;          /* translated: "12 tasks of process 1234" */
} StkTaskGroup;

/* StkTaskGroup, the largest first. They point into `capture`. */
GPtrArray *stk_task_groups_new (const StkCapture *capture);

/* What is equal for stacks with the same Python frames and lines, wherever their code is installed.
 */
char *stk_dump_frames_dup_key (const GArray *frames);

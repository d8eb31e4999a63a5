/* What a sample means once the thread's measured state is added to its frames. Frames say why a
 * thread would wait, and the state says whether it did. */
#pragma once

#include "analysis/classify/stack-class.h"

typedef struct
{
  guint8 state; /* StkState */
  guint8 call;  /* the StkMeaning of the C call */
  guint8 wait;  /* the StkMeaning of the system call */
  guint8 holds_gil : 1;
  guint8 listens : 1;  /* for connections or for input */
  guint8 accepted : 1; /* it reads from a client */
  guint8 foreign : 1;
} StkStatusClass;

/* `pids` is the set of the job's processes. */
StkStatusClass stk_status_classify (const StkStatus *status, GHashTable *pids);

StkStackClass stk_stack_class_add_status (StkStackClass stack, StkStatusClass status);

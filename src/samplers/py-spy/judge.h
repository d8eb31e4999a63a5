/* Tells the outcome from what py-spy printed. It promises none of these texts, so anything that is
 * not recognised is passed on as a detail. */
#pragma once

#include "model/outcome.h"

/* How one run of py-spy ended. */
typedef struct
{
  int exit_status;    /* -1 after a signal */
  int signal;         /* 0 for none */
  const char *out;    /* its status lines; may be NULL */
  const char *err;    /* may be NULL */
  gboolean timed_out; /* it was killed at its deadline */
  gboolean as_root;
  gboolean target_lives;
  gboolean idle_left_out;
} StkPySpyEnd;

typedef struct
{
  StkOutcome outcome;
  gint64 samples; /* as py-spy reported them; -1 when it did not */
  gint64 errors;
  char *detail; /* owned; may be NULL */
} StkJudgement;

StkJudgement stk_py_spy_judge (const StkPySpyEnd *end);

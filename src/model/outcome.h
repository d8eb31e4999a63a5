/* How an attempt to read one process ended, and what to tell the user. */
#pragma once

#include <glib.h>

/* Stored by name, which is the constant in lower case with hyphens: "ok", "not-python". */
typedef enum
{
  STK_OUTCOME_OK,     /* also when it was stopped early */
  STK_OUTCOME_EXITED, /* the target ended meanwhile; the samples until then are kept */

  STK_OUTCOME_NO_SAMPLES,
  STK_OUTCOME_ONLY_WAITED, /* no samples, because idle threads were left out */
  STK_OUTCOME_STOPPED_TOO_SOON,
  STK_OUTCOME_NOT_PYTHON,
  STK_OUTCOME_UNSUPPORTED_PYTHON,
  STK_OUTCOME_NO_PYTHON_CHILD,
  STK_OUTCOME_GONE,
  STK_OUTCOME_PYTHON_REPLACED, /* its libpython is no longer on disk */
  STK_OUTCOME_PERMISSION_DENIED,
  STK_OUTCOME_DENIED_AS_ROOT,
  STK_OUTCOME_CANNOT_PAUSE,
  STK_OUTCOME_OUTPUT_DENIED,
  STK_OUTCOME_OUTPUT_MISSING,
  STK_OUTCOME_NATIVE_NEEDS_PAUSE,
  STK_OUTCOME_BAD_DURATION,
  STK_OUTCOME_OUTPUT_CLOSED,
  STK_OUTCOME_SAMPLER_MISSING,
  STK_OUTCOME_SAMPLER_KILLED,
  STK_OUTCOME_SAMPLER_CRASHED,
  STK_OUTCOME_SAMPLER_HUNG,
  STK_OUTCOME_UNREADABLE, /* what py-spy wrote could not be read */
  STK_OUTCOME_HOST_LOST,
  STK_OUTCOME_PROBE_UNSUPPORTED,
  STK_OUTCOME_PROBE_FAILED,
  STK_OUTCOME_FAILED, /* anything else; the detail says what */
} StkOutcome;

const char *stk_outcome_to_string (StkOutcome outcome);

/* NULL is OK, and a name from a later version FAILED. */
StkOutcome stk_outcome_from_string (const char *name);

/* OK or EXITED: there is a result. */
gboolean stk_outcome_is_success (StkOutcome outcome);

/* Also when py-spy could read the process but that gave no samples. */
gboolean stk_outcome_was_read (StkOutcome outcome);

/* A few translated words for a table cell: "Not permitted". */
const char *stk_outcome_get_label (StkOutcome outcome);

/* Translated sentences that say what happened and what to do next. They speak of "the process", so
 * show them beside its name. `detail` may be NULL; the result is printable. */
char *stk_outcome_dup_message (StkOutcome outcome, const char *detail);

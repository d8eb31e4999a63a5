#include "capture/command-end.h"

#include "process/outcome.h"

#include <glib/gi18n.h>

/* A command that runs this much longer than it was sampled may have started Python again. */
#define UNSAMPLED_SECONDS 2

static char *
dup_end (const StkRecordingFacts *recording)
{
  if (recording->still_running)
    return g_strdup (_ ("The command is still running."));
  if (recording->exit_signal > 0)
    return g_strdup_printf (_ ("The command was ended by signal %d (%s)."), recording->exit_signal,
                            g_strsignal (recording->exit_signal));
  return g_strdup_printf (_ ("The command ended with exit status %d."), recording->exit_status);
}

static char *
dup_remark (const StkRecordingFacts *recording, const StkFacts *first)
{
  StkOutcome outcome = stk_outcome_from_string (first->outcome);
  double seconds = (double) g_date_time_difference (recording->ended, recording->started)
                   / G_TIME_SPAN_SECOND;

  if (!stk_outcome_was_read (outcome))
    return NULL;
  if (first->seconds > 0 && seconds > first->offset + first->seconds + UNSAMPLED_SECONDS)
    return g_strdup_printf (
        _ ("Sampling ended after %.1f s, when no Python process was left. Any that the command started later is missing; record that one by itself."),
        first->offset + first->seconds);
  return outcome != STK_OUTCOME_OK ? stk_outcome_dup_message (outcome, NULL) : NULL;
}

char *
stk_command_describe_end (const StkDraft *draft)
{
  const StkDraftProcess *first = draft->processes->pdata[0];
  g_autofree char *end = dup_end (draft->recording);
  g_autofree char *remark = dup_remark (draft->recording, first->facts);

  return g_strjoin ("\n", end, remark, NULL);
}

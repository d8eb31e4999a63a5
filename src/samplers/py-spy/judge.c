#include "samplers/py-spy/judge.h"

#include <signal.h>
#include <string.h>

#define MAX_DETAIL 400
#define PANIC_STATUS 101

static const struct
{
  const char *text;
  StkOutcome outcome;
} errors[] = {
  { "No stack counts found", STK_OUTCOME_NO_SAMPLES },
  { "Unsupported version of Python", STK_OUTCOME_UNSUPPORTED_PYTHON },
  { "Failed to find a python interpreter", STK_OUTCOME_UNSUPPORTED_PYTHON },
  { "Failed to find python version", STK_OUTCOME_NOT_PYTHON },
  { "No python processes found", STK_OUTCOME_NO_PYTHON_CHILD },
  { "Failed to suspend process", STK_OUTCOME_CANNOT_PAUSE },
  { "Permission Denied", STK_OUTCOME_PERMISSION_DENIED },
  { "Permission denied", STK_OUTCOME_PERMISSION_DENIED },
  { "Operation not permitted", STK_OUTCOME_PERMISSION_DENIED },
  { "Failed to get process executable name", STK_OUTCOME_GONE },
  { "Failed to open process", STK_OUTCOME_GONE },
  { "No such process", STK_OUTCOME_GONE },
  { "Error: No such file or directory", STK_OUTCOME_GONE },
  { "native stack traces with the --nonblocking", STK_OUTCOME_NATIVE_NEEDS_PAUSE },
  { "invalid duration", STK_OUTCOME_BAD_DURATION },
  { "failed printing to stdout", STK_OUTCOME_OUTPUT_CLOSED },
};

static gboolean
says (const char *output, const char *text)
{
  return output != NULL && strstr (output, text) != NULL;
}

static gint64
read_count (const char *output, const char *label)
{
  const char *found = output != NULL ? g_strrstr (output, label) : NULL;

  return found != NULL && g_ascii_isdigit (found[strlen (label)])
             ? g_ascii_strtoll (found + strlen (label), NULL, 10)
             : -1;
}

/* Its words on one line, without a backtrace. */
static char *
dup_detail (const char *err)
{
  g_autofree char *start = g_utf8_make_valid (err, (gssize) strnlen (err, MAX_DETAIL));
  char *backtrace = strstr (start, "Stack backtrace:");
  g_auto (GStrv) words = NULL;
  GString *detail = g_string_new (NULL);

  if (backtrace != NULL)
    *backtrace = '\0';
  words = g_strsplit_set (start, " \t\r\n", -1);
  for (char **word = words; *word != NULL; word++)
    if (**word != '\0')
      g_string_append_printf (detail, "%s%s", detail->len > 0 ? " " : "", *word);
  return g_string_free (detail, detail->len == 0);
}

static StkOutcome
judge_signal (int number)
{
  if (number == SIGINT)
    return STK_OUTCOME_STOPPED_TOO_SOON;
  return number == SIGTERM || number == SIGHUP || number == SIGKILL ? STK_OUTCOME_SAMPLER_KILLED
                                                                    : STK_OUTCOME_SAMPLER_CRASHED;
}

static StkOutcome
judge_error (const StkPySpyEnd *end)
{
  /* After the banner, the same words are about the output file. */
  gboolean attached = says (end->out, "Sampling process");

  for (guint i = 0; i < G_N_ELEMENTS (errors); i++)
    if (says (end->err, errors[i].text))
      {
        if (errors[i].outcome == STK_OUTCOME_PERMISSION_DENIED && attached)
          return STK_OUTCOME_OUTPUT_DENIED;
        if (errors[i].outcome == STK_OUTCOME_PERMISSION_DENIED && end->as_root)
          return STK_OUTCOME_DENIED_AS_ROOT;
        if (errors[i].outcome == STK_OUTCOME_GONE && attached)
          return STK_OUTCOME_OUTPUT_MISSING;
        if (errors[i].outcome == STK_OUTCOME_GONE && end->target_lives)
          return says (errors[i].text, "No such file") ? STK_OUTCOME_PYTHON_REPLACED
                                                       : STK_OUTCOME_FAILED;
        return errors[i].outcome;
      }
  if (end->exit_status == 126 || end->exit_status == 127)
    return STK_OUTCOME_SAMPLER_MISSING;
  return end->exit_status == PANIC_STATUS ? STK_OUTCOME_SAMPLER_CRASHED : STK_OUTCOME_FAILED;
}

static StkOutcome
judge (const StkPySpyEnd *end, gint64 samples)
{
  gboolean exited = says (end->out, "because process exited");
  StkOutcome outcome;

  if (end->timed_out && samples < 0)
    return STK_OUTCOME_SAMPLER_HUNG;
  if (end->signal != 0 && samples < 0)
    return judge_signal (end->signal);
  /* Once it has written its samples, how it ends does not matter. */
  outcome = end->exit_status == 0 || samples >= 0 ? STK_OUTCOME_OK : judge_error (end);
  if (samples != 0 && outcome != STK_OUTCOME_NO_SAMPLES)
    return outcome == STK_OUTCOME_OK && exited ? STK_OUTCOME_EXITED : outcome;
  if (exited && !end->idle_left_out)
    return STK_OUTCOME_GONE;
  return end->idle_left_out ? STK_OUTCOME_ONLY_WAITED : STK_OUTCOME_NO_SAMPLES;
}

StkJudgement
stk_py_spy_judge (const StkPySpyEnd *end)
{
  g_return_val_if_fail (end != NULL, (StkJudgement){ STK_OUTCOME_FAILED });

  StkJudgement judgement = {
    .samples = read_count (end->out, "Samples: "),
    .errors = read_count (end->out, "Errors: "),
  };

  judgement.outcome = judge (end, judgement.samples);
  if (judgement.samples < 0 && says (end->err, "No stack counts found"))
    judgement.samples = 0;

  switch (judgement.outcome)
    {
    case STK_OUTCOME_UNSUPPORTED_PYTHON:
    case STK_OUTCOME_SAMPLER_MISSING:
    case STK_OUTCOME_SAMPLER_KILLED:
    case STK_OUTCOME_SAMPLER_CRASHED:
    case STK_OUTCOME_FAILED:
      judgement.detail = end->err != NULL ? dup_detail (end->err) : NULL;
      if (judgement.detail == NULL && end->signal != 0)
        judgement.detail = g_strdup (g_strsignal (end->signal));
      break;
    default:
      break;
    }
  return judgement;
}

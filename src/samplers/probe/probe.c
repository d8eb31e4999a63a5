#include "samplers/probe/probe.h"

#include "formats/error.h"
#include "probe/contract.h"
#include "samplers/probe/trace.h"

/* It is cheap enough to keep its rate whatever the load. */
static int
choose_rate (const StkRecordOptions *options, const StkLoad *loads, guint n_loads)
{
  return options->rate > 0 ? options->rate : STK_DEFAULT_RATE;
}

/* It records every thread. The mode decides which samples count when the trace is read. */
static StkRunFlags
plan (const StkRecordOptions *options)
{
  return options->in_segments ? STK_RUN_SEGMENTS : 0;
}

static StkOutcome
judge_end (const StkRunResult *result, gboolean is_dump)
{
  switch (result->exit_status)
    {
    case STK_PROBE_EXIT_DONE:
      return STK_OUTCOME_OK;
    case STK_PROBE_EXIT_GONE:
      return !is_dump && result->seconds > 0 ? STK_OUTCOME_EXITED : STK_OUTCOME_GONE;
    case STK_PROBE_EXIT_NOT_PYTHON:
      return STK_OUTCOME_NOT_PYTHON;
    case STK_PROBE_EXIT_UNSUPPORTED:
      return STK_OUTCOME_PROBE_UNSUPPORTED;
    case STK_PROBE_EXIT_DENIED:
      return result->as_root ? STK_OUTCOME_DENIED_AS_ROOT : STK_OUTCOME_PERMISSION_DENIED;
    default:
      return STK_OUTCOME_PROBE_FAILED;
    }
}

static void
judge (StkSamplerRun *run, const StkRunOptions *options)
{
  g_autofree char *said = g_strstrip (g_utf8_make_valid (run->result->err, -1));

  run->outcome = judge_end (run->result, options->dump);
  run->samples = run->errors = -1;
  if (*said != '\0')
    g_debug ("stakeout-probe said: %s", said);
  if (run->result->timed_out)
    run->detail = g_strdup ("it stopped answering");
  else if (!stk_outcome_is_success (run->outcome) && run->result->signal != 0)
    run->detail = g_strdup (g_strsignal (run->result->signal));
  else if (!stk_outcome_is_success (run->outcome) && *said != '\0')
    run->detail = g_steal_pointer (&said);
}

/* A recording is read from its folder, since its chunks went there as they came. */
static gboolean
read_output (StkSamplerRun *run, const StkRunOptions *options, GError **error)
{
  g_autoptr (StkTrace) trace = NULL;

  if (!options->dump)
    return TRUE;
  trace = stk_trace_read (run->result->data, -1, STK_MODE_WALL);
  if (trace->finished && !trace->damaged)
    run->dump = g_steal_pointer (&trace->dump);
  if (run->dump == NULL)
    g_set_error_literal (error, STK_FORMAT_ERROR, STK_FORMAT_ERROR_DAMAGED,
                         "the probe saw no Python thread");
  return run->dump != NULL;
}

const StkSampler stk_probe_sampler = {
  .name = "probe",
  .program = STK_PROGRAM_PROBE,
  .streams = TRUE,
  .choose_rate = choose_rate,
  .plan = plan,
  .judge = judge,
  .read = read_output,
};

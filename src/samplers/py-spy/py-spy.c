#include "samplers/py-spy/py-spy.h"

#include "formats/dump.h"
#include "formats/read.h"
#include "samplers/py-spy/judge.h"
#include "samplers/py-spy/rate.h"

static StkRunFlags
plan (const StkRecordOptions *options)
{
  return (options->blocking ? STK_RUN_BLOCKING : 0)
         | (options->native ? STK_RUN_NATIVE | STK_RUN_BLOCKING : 0)
         | (options->mode == STK_MODE_WALL ? STK_RUN_IDLE : 0)
         | (options->mode == STK_MODE_GIL ? STK_RUN_GIL : 0)
         | (options->svg_record ? STK_RUN_SVG : 0);
}

static void
judge (StkSamplerRun *run, const StkRunOptions *options)
{
  const StkRunResult *result = run->result;
  StkJudgement judgement = stk_py_spy_judge (&(StkPySpyEnd){
      .exit_status = result->exit_status,
      .signal = result->signal,
      .out = result->out,
      .err = result->err,
      .timed_out = result->timed_out,
      .as_root = result->as_root,
      .target_lives = !result->target_exited,
      .idle_left_out = !options->dump && !(options->flags & STK_RUN_IDLE),
  });

  run->outcome = judgement.outcome;
  run->samples = judgement.samples;
  run->errors = judgement.errors;
  run->detail = judgement.detail;
}

static gboolean
read_output (StkSamplerRun *run, const StkRunOptions *options, GError **error)
{
  StkReadOptions how = {
    .format = options->flags & STK_RUN_SVG ? "flamegraph-svg" : "speedscope",
    .count_samples = TRUE,
    .skip_order = TRUE,
    .self_contained = TRUE,
  };

  if (options->flags & STK_RUN_CLOCKS_ONLY)
    return TRUE;
  if (options->dump)
    run->dump = stk_dump_read (run->result->data, "py-spy", error);
  else
    run->profile = stk_read_bytes (run->result->data, "py-spy", &how, NULL, NULL, error);
  return run->dump != NULL || run->profile != NULL;
}

const StkSampler stk_external_sampler = {
  .name = "py-spy",
  .program = STK_PROGRAM_EXTERNAL,
  .choose_rate = stk_py_spy_choose_rate,
  .plan = plan,
  .judge = judge,
  .read = read_output,
};

#include "record/dump.h"

#include "record/describe.h"
#include "samplers/samplers.h"

typedef struct
{
  StkFleet *fleet;
  StkTargets *targets;
  StkCapture *capture;
  guint n_pending;
} Dumping;

typedef struct
{
  GTask *task;
  StkRecordedProcess *process;
} Pending;

static void
dumping_free (gpointer data)
{
  Dumping *self = data;

  g_object_unref (self->fleet);
  stk_targets_unref (self->targets);
  stk_capture_unref (self->capture);
  g_free (self);
}

static void
finish (GTask *task)
{
  Dumping *dumping = g_task_get_task_data (task);
  StkCapture *capture = dumping->capture;

  GError *error = NULL;

  stk_describe_end (capture->recording, dumping->fleet, dumping->targets);
  if (stk_record_check_any_read (capture, &error))
    g_task_return_pointer (task, stk_capture_ref (capture), (GDestroyNotify) stk_capture_unref);
  else
    g_task_return_error (task, error);
}

static void
dumped_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Pending *pending = data;
  g_autoptr (GTask) task = pending->task;
  g_autoptr (StkSamplerRun) run = stk_sampler_run_finish (result);
  Dumping *dumping = g_task_get_task_data (task);

  stk_recorded_process_set_outcome (pending->process, run->outcome, run->detail);
  stk_describe_output (pending->process, STK_ARTEFACT_DUMP, run);
  pending->process->dump = g_steal_pointer (&run->dump);
  if (--dumping->n_pending == 0)
    finish (task);
}

void
stk_dump_take_async (StkFleet *fleet, StkTargets *targets, StkDumpFlags flags,
                     GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  StkRunFlags run_flags = (flags & STK_DUMP_NATIVE ? STK_RUN_NATIVE : 0)
                          | (flags & STK_DUMP_LOCALS ? STK_RUN_LOCALS : 0);
  const StkSampler *sampler = stk_samplers_get (STK_PROGRAM_EXTERNAL);
  g_autoptr (GTask) task = NULL;
  GError *error = NULL;
  StkRecordingInfo *recording;
  Dumping *dumping;

  g_return_if_fail (targets->processes->len > 0);

  task = g_task_new (NULL, cancellable, callback, user_data);
  if (!stk_sampler_check_hosts (sampler, fleet, targets->processes, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  dumping = g_new0 (Dumping, 1);
  dumping->fleet = g_object_ref (fleet);
  dumping->targets = stk_targets_ref (targets);

  dumping->n_pending = targets->processes->len;
  g_task_set_task_data (task, dumping, dumping_free);

  recording = stk_describe_recording ("dump", targets->name, NULL);
  recording->native = recording->blocking = (flags & STK_DUMP_NATIVE) != 0;
  dumping->capture = stk_capture_new_for_recording (recording);

  for (guint i = 0; i < targets->processes->len; i++)
    {
      StkProcess *process = targets->processes->pdata[i];

      Pending *pending = g_new (Pending, 1);

      pending->task = g_object_ref (task);
      pending->process = stk_describe_process (dumping->capture, process);
      stk_sampler_dump_async (sampler, fleet, process, run_flags, cancellable, dumped_cb, pending);
    }
}

StkCapture *
stk_dump_take_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

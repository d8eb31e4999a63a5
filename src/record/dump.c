#include "record/dump.h"

#include "model/hidden-ranks.h"
#include "model/own-code.h"
#include "record/bookkeeping.h"
#include "samplers/probe/trace.h"
#include "samplers/samplers.h"

typedef struct
{
  StkFleet *fleet;
  StkTargets *targets;
  StkCapture *capture;
  StkSamplerPair samplers;
  GPtrArray *variables; /* for each process a GStrv, or NULL */
  guint n_pending;
} Dumping;

typedef struct
{
  GTask *task;
  StkProcess *target;
  StkRecordedProcess *process;
  StkSamplerRun *failure; /* of the preferred sampler, while the fallback tries */
} Pending;

static void
dumping_free (gpointer data)
{
  Dumping *self = data;

  g_object_unref (self->fleet);
  stk_targets_unref (self->targets);
  stk_capture_unref (self->capture);
  g_ptr_array_unref (self->variables);
  g_free (self);
}

static void
finish (GTask *task)
{
  Dumping *dumping = g_task_get_task_data (task);
  StkCapture *capture = dumping->capture;
  GError *error = NULL;

  stk_ranks_reveal (capture->processes, dumping->variables);
  stk_capture_find_own_code (capture);
  stk_recording_info_note_end (capture->recording, dumping->fleet, dumping->targets);
  if (stk_record_check_any_read (capture, &error))
    g_task_return_pointer (task, stk_capture_ref (capture), (GDestroyNotify) stk_capture_unref);
  else
    g_task_return_error (task, error);
}

static void
take_result (Dumping *self, StkRecordedProcess *process, StkSamplerRun *preferred,
             StkSamplerRun *fallback)
{
  StkSamplerRun *run = stk_recorded_process_note_better_run (process, preferred, fallback);
  StkHost *host = stk_fleet_get_host (self->fleet, process->info->host);
  gboolean is_trace = stk_samplers_get (run->program)->streams;

  stk_recorded_process_note_output (process, is_trace ? STK_ARTEFACT_TRACE : STK_ARTEFACT_DUMP,
                                    run);
  process->dump = g_steal_pointer (&run->dump);
  if (process->dump == NULL || !is_trace)
    return;
  process->dump->pid = process->info->pid;
  self->variables->pdata[process->index] = stk_trace_read_variables (run->result->data);
  if (self->samplers.fallback != NULL && host != NULL
      && stk_host_get_info (host)->programs[self->samplers.fallback->program].path == NULL)
    process->other_outcome = STK_OUTCOME_SAMPLER_MISSING;
}

/* One moment is asked for, so the fallback runs only if it is needed. */
static gboolean
needs_fallback (const Dumping *self, StkOutcome outcome)
{
  return self->samplers.fallback != NULL && !stk_outcome_is_success (outcome)
         && outcome != STK_OUTCOME_GONE && outcome != STK_OUTCOME_HOST_LOST;
}

static void
dumped_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Pending *pending = data;
  g_autoptr (GTask) task = pending->task;
  g_autoptr (StkSamplerRun) run = stk_sampler_run_finish (result);
  g_autoptr (StkSamplerRun) failure = g_steal_pointer (&pending->failure);
  Dumping *dumping = g_task_get_task_data (task);

  if (failure == NULL && needs_fallback (dumping, run->outcome))
    {
      Pending again = { g_object_ref (task), pending->target, pending->process,
                        g_steal_pointer (&run) };

      stk_sampler_dump_async (dumping->samplers.fallback, dumping->fleet, again.target, 0,
                              g_task_get_cancellable (task), dumped_cb,
                              g_memdup2 (&again, sizeof again));
      return;
    }
  take_result (dumping, pending->process, failure != NULL ? failure : run,
               failure != NULL ? run : NULL);
  if (--dumping->n_pending == 0)
    finish (task);
}

void
stk_dump_take_async (StkFleet *fleet, StkTargets *targets, StkDumpFlags flags,
                     GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  StkRunFlags run_flags = (flags & STK_DUMP_NATIVE ? STK_RUN_NATIVE : 0)
                          | (flags & STK_DUMP_LOCALS ? STK_RUN_LOCALS : 0);
  StkSamplerPair samplers = stk_samplers_choose (
      flags & STK_DUMP_ONLY_PROBE ? STK_SAMPLERS_PROBE : STK_SAMPLERS_AUTO,
      run_flags != 0 || (flags & STK_DUMP_ONLY_EXTERNAL));
  g_autoptr (GTask) task = NULL;
  GError *error = NULL;
  StkRecordingInfo *recording;
  Dumping *dumping;

  g_return_if_fail (STK_IS_FLEET (fleet) && targets != NULL && targets->processes->len > 0);

  task = g_task_new (NULL, cancellable, callback, user_data);
  if (!stk_samplers_check_hosts (samplers, fleet, targets->processes, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  dumping = g_new0 (Dumping, 1);
  dumping->fleet = g_object_ref (fleet);
  dumping->targets = stk_targets_ref (targets);
  dumping->samplers = samplers;
  dumping->variables = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  g_ptr_array_set_size (dumping->variables, (int) targets->processes->len);

  dumping->n_pending = targets->processes->len;
  g_task_set_task_data (task, dumping, dumping_free);

  recording = stk_recording_info_begin ("dump", targets->name, NULL);
  recording->native = recording->blocking = (flags & STK_DUMP_NATIVE) != 0;
  dumping->capture = stk_capture_new_for_recording (recording);

  for (guint i = 0; i < targets->processes->len; i++)
    {
      StkProcess *process = targets->processes->pdata[i];

      Pending *pending = g_new0 (Pending, 1);

      pending->task = g_object_ref (task);
      pending->target = process;
      pending->process = stk_capture_note_process (dumping->capture, process);
      stk_sampler_dump_async (samplers.preferred, fleet, process, run_flags, cancellable, dumped_cb,
                              pending);
    }
}

StkCapture *
stk_dump_take_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_TASK (result), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

#include "record/command/subprocess-sampler.h"

#include "record/bookkeeping.h"
#include "samplers/samplers.h"

typedef struct
{
  StkRecordedProcess *first; /* the record is named for it */
  StkSamplerRun *run;
} Run;

struct StkSubprocessSampler
{
  const StkSampler *sampler;
  StkFleet *fleet;
  int command;
  StkRecordOptions options;
  GCancellable *stop;
  GPtrArray *processes; /* StkRecordedProcess */
  GArray *runs;
  gboolean running;
  guint n_covered; /* of `processes`: those that were there when the latest run began */
  GTask *task;     /* NULL until it is closed */
};

static void
clear_run (gpointer data)
{
  g_clear_pointer (&((Run *) data)->run, stk_sampler_run_free);
}

static void
subprocess_sampler_free (gpointer data)
{
  StkSubprocessSampler *self = data;

  g_object_unref (self->fleet);
  g_object_unref (self->stop);
  g_ptr_array_unref (self->processes);
  g_array_unref (self->runs);
  g_free (self);
}

static StkProcess *
find_listed (const StkSubprocessSampler *self, int pid)
{
  GPtrArray *listed = stk_host_get_processes (stk_fleet_get_local (self->fleet));

  for (guint i = 0; listed != NULL && i < listed->len; i++)
    if (((StkProcess *) listed->pdata[i])->pid == pid)
      return listed->pdata[i];
  return NULL;
}

static gboolean
has_samples (const StkSubprocessSampler *self, int pid)
{
  for (guint i = 0; i < self->runs->len; i++)
    {
      const StkProfile *profile = g_array_index (self->runs, Run, i).run->profile;

      for (guint j = 0; profile != NULL && j < profile->threads->len; j++)
        if (stk_profile_process (profile, stk_profile_thread (profile, j)->process)->pid == pid)
          return TRUE;
    }
  return FALSE;
}

/* Gives each record to the process that it is named for, and each process the outcome of the run
 * that was under way when it came. */
static void
share_out_runs (const StkSubprocessSampler *self)
{
  StkArtefactKind kind = self->options.svg_record ? STK_ARTEFACT_SVG : STK_ARTEFACT_RECORD;
  const StkSamplerRun *latest = NULL;
  guint next = 0;

  for (guint i = 0; i < self->processes->len; i++)
    {
      StkRecordedProcess *process = self->processes->pdata[i];

      if (next < self->runs->len && g_array_index (self->runs, Run, next).first == process)
        {
          latest = g_array_index (self->runs, Run, next++).run;
          process->errors = latest->errors;
          stk_recorded_process_note_output (process, kind, latest);
        }
      if (g_strcmp0 (process->sampler, self->sampler->name) != 0
          && stk_outcome_is_success (process->outcome))
        continue;
      process->sampler = self->sampler->name;
      if (has_samples (self, process->info->pid))
        stk_recorded_process_set_outcome (process, STK_OUTCOME_OK, NULL);
      else if (latest != NULL && !stk_outcome_is_success (latest->outcome))
        stk_recorded_process_set_outcome (process, latest->outcome, latest->detail);
      else
        stk_recorded_process_set_outcome (process, STK_OUTCOME_NO_SAMPLES, NULL);
    }
}

static void advance (StkSubprocessSampler *self);

static void
recorded_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  StkSubprocessSampler *self = data;

  g_array_index (self->runs, Run, self->runs->len - 1).run = stk_sampler_run_finish (result);
  self->running = FALSE;
  advance (self);
}

static void
advance (StkSubprocessSampler *self)
{
  StkProcess *command = find_listed (self, self->command);

  if (self->running)
    return;
  if (self->task != NULL)
    {
      g_autoptr (GTask) task = self->task;

      share_out_runs (self);
      g_task_return_boolean (task, TRUE);
      return;
    }
  while (command != NULL && !self->running && self->n_covered < self->processes->len)
    {
      Run run = { self->processes->pdata[self->n_covered++] };

      if (run.first->exited || find_listed (self, run.first->info->pid) == NULL)
        continue;
      g_array_append_val (self->runs, run);
      self->running = TRUE;
      self->n_covered = self->processes->len;
      stk_sampler_record_async (self->sampler, self->fleet, command, &self->options,
                                STK_RUN_SUBPROCESSES, NULL, self->stop, recorded_cb, self);
    }
}

StkSubprocessSampler *
stk_subprocess_sampler_new (StkFleet *fleet, int command, const StkRecordOptions *options,
                            GCancellable *stop)
{
  g_return_val_if_fail (
      STK_IS_FLEET (fleet) && command > 0 && options != NULL && G_IS_CANCELLABLE (stop), NULL);

  StkSubprocessSampler *self = g_new0 (StkSubprocessSampler, 1);

  self->fleet = g_object_ref (fleet);
  self->command = command;
  self->options = *options;
  self->sampler = stk_samplers_get (STK_PROGRAM_EXTERNAL);
  self->options.as_fallback = stk_samplers_choose_for_options (options).fallback != NULL;
  self->options.rate = self->sampler->choose_rate (&self->options, NULL, 0);
  self->stop = g_object_ref (stop);
  self->processes = g_ptr_array_new ();
  self->runs = g_array_new (FALSE, FALSE, sizeof (Run));
  g_array_set_clear_func (self->runs, clear_run);
  return self;
}

void
stk_subprocess_sampler_add (StkSubprocessSampler *self, StkRecordedProcess *process)
{
  g_return_if_fail (self != NULL && self->task == NULL && process != NULL);

  g_ptr_array_add (self->processes, process);
  advance (self);
}

void
stk_subprocess_sampler_close_async (StkSubprocessSampler *self, GAsyncReadyCallback callback,
                                    gpointer user_data)
{
  g_return_if_fail (self != NULL && self->task == NULL);

  self->task = g_task_new (NULL, NULL, callback, user_data);
  g_task_set_task_data (self->task, self, subprocess_sampler_free);
  advance (self);
}

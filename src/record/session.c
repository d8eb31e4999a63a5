#include "record/session.h"

#include "record/bookkeeping.h"
#include "samplers/samplers.h"

/* How long the others wait for a slow process or host, so that all can start together. */
#define GRACE_SECONDS 3
/* A process that begins later than this before the end is not worth attaching to. */
#define SHORTEST_SECONDS 0.3

typedef struct
{
  StkSession *session;
  StkProcess *process;
  StkProgress *progress; /* may be NULL */
  StkRecordedProcess *recorded;
  StkStage stage;
  StkDump *first_dump;
  StkSamplerRun *runs[STK_N_PROGRAMS]; /* those that have ended */
  guint n_running;
  gboolean ready; /* its first dump is in, and it waits for the others */
} Target;

struct StkSession
{
  GTask *task; /* NULL until it is closed */
  StkSamplerPair samplers;
  /* The one of them that does not stream, and so needs separate runs for its dumps; or NULL. */
  const StkSampler *dump_sampler;
  StkFleet *fleet;
  StkSpool *spool;
  StkRecordOptions options;
  int rates[STK_N_PROGRAMS];
  gboolean clocks_only;
  GCancellable *stop;
  StkStageFunc changed;
  gpointer user_data;
  StkCapture *capture;
  GPtrArray *targets;
  GHashTable *ids; /* of the targets */
  guint n_at[STK_STAGE_DONE + 1];
  guint n_ready;
  guint n_newcomer_dumps;
  guint grace_timer;
  gint64 start_time; /* monotonic; 0 until the sampler is told to record */
};

static void
target_free (gpointer data)
{
  Target *self = data;

  stk_process_unref (self->process);
  g_clear_pointer (&self->first_dump, stk_dump_free);
  for (guint i = 0; i < STK_N_PROGRAMS; i++)
    g_clear_pointer (&self->runs[i], stk_sampler_run_free);
  g_free (self);
}

static void
finish (StkSession *self)
{
  g_autoptr (GTask) task = self->task;

  if (self->start_time != 0 || !g_task_return_error_if_cancelled (task))
    g_task_return_pointer (task, stk_capture_ref (self->capture),
                           (GDestroyNotify) stk_capture_unref);

  g_ptr_array_unref (self->targets);
  g_hash_table_unref (self->ids);
  stk_capture_unref (self->capture);
  g_object_unref (self->stop);
  g_object_unref (self->fleet);
  g_free (self);
}

static StkStage
get_stage (const StkSession *self)
{
  if (self->n_at[STK_STAGE_SAMPLING] > 0)
    return STK_STAGE_SAMPLING;
  return self->n_at[STK_STAGE_PREPARING] > 0 ? STK_STAGE_PREPARING : STK_STAGE_FINISHING;
}

static void
set_stage (Target *target, StkStage stage)
{
  StkSession *self = target->session;

  self->n_at[target->stage]--;
  self->n_at[stage]++;
  target->stage = stage;
  if (target->progress != NULL)
    target->progress->stage = stage;
  if (self->changed != NULL)
    self->changed (get_stage (self), self->user_data);
}

static void take_next_step (StkSession *self);

static void
end_target (Target *target)
{
  StkProgress *progress = target->progress;

  if (target->recorded->joined)
    stk_recorded_process_excuse_early_end (target->recorded);
  if (progress != NULL)
    {
      progress->outcome = target->recorded->outcome;
      progress->message = stk_recorded_process_dup_message (target->recorded);
    }
  set_stage (target, STK_STAGE_DONE);
  take_next_step (target->session);
}

static void
take_dump (Target *target, GCancellable *stop, GAsyncReadyCallback callback)
{
  const StkSession *self = target->session;

  stk_sampler_dump_async (self->dump_sampler, self->fleet, target->process,
                          self->options.native ? STK_RUN_NATIVE : 0, stop, callback, target);
}

static void
last_dump_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  Target *target = data;
  g_autoptr (StkSamplerRun) run = stk_sampler_run_finish (result);

  stk_recorded_process_note_output (target->recorded, STK_ARTEFACT_DUMP, run);
  end_target (target);
}

/* The facts keep py-spy's figures. The probe's are in its trace. */
static void
note_runs (Target *target)
{
  const StkSession *self = target->session;
  StkSamplerRun *preferred = target->runs[self->samplers.preferred->program];
  StkSamplerRun *fallback = self->samplers.fallback != NULL
                                ? target->runs[self->samplers.fallback->program]
                                : NULL;

  stk_recorded_process_note_better_run (target->recorded, preferred, fallback);
  stk_recorded_process_note_run (target->recorded, preferred);
  if (fallback != NULL)
    stk_recorded_process_note_run (target->recorded, fallback);
  if (self->dump_sampler != NULL)
    stk_recorded_process_note_output (
        target->recorded, self->options.svg_record ? STK_ARTEFACT_SVG : STK_ARTEFACT_RECORD,
        target->runs[self->dump_sampler->program]);
}

static void
recorded_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  Target *target = data;
  const StkSession *self = target->session;
  StkSamplerRun *run = stk_sampler_run_finish (result);
  gboolean needs_dump;

  target->runs[run->program] = run;
  if (--target->n_running > 0)
    return;
  note_runs (target);
  needs_dump = self->dump_sampler != NULL && !target->recorded->exited
               && stk_outcome_was_read (target->runs[self->dump_sampler->program]->outcome);
  for (guint i = 0; i < STK_N_PROGRAMS; i++)
    g_clear_pointer (&target->runs[i], stk_sampler_run_free);

  if (!needs_dump)
    end_target (target);
  else
    {
      set_stage (target, STK_STAGE_FINISHING);
      take_dump (target, NULL, last_dump_cb);
    }
}

static void
newcomer_dump_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  Target *target = data;
  g_autoptr (StkSamplerRun) run = stk_sampler_run_finish (result);

  stk_recorded_process_note_output (target->recorded, STK_ARTEFACT_START_DUMP, run);
  target->session->n_newcomer_dumps--;
  take_next_step (target->session);
}

static double
get_elapsed (const StkSession *self)
{
  return (double) (g_get_monotonic_time () - self->start_time) / G_USEC_PER_SEC;
}

static void
started_cb (gpointer data)
{
  Target *target = data;

  if (target->stage == STK_STAGE_SAMPLING)
    return;
  target->recorded->offset = get_elapsed (target->session);
  set_stage (target, STK_STAGE_SAMPLING);
  /* A newcomer may be short-lived, so it is sampled first and dumped second. */
  if (!target->recorded->joined || target->session->dump_sampler == NULL)
    return;
  target->session->n_newcomer_dumps++;
  take_dump (target, NULL, newcomer_dump_cb);
}

static void
take_chunks (GBytes *chunks, gpointer data)
{
  Target *target = data;

  stk_spool_append (target->session->spool, target->session->capture, target->recorded, chunks);
}

static void
start_sampler (Target *target, const StkSampler *sampler)
{
  static const StkRunListener listener = { started_cb, take_chunks };
  StkSession *self = target->session;
  StkRecordOptions options = self->options;

  /* A newcomer ends with the others. */
  if (target->recorded->joined && options.duration > 0)
    options.duration = MAX (options.duration - get_elapsed (self), SHORTEST_SECONDS);
  target->recorded->rate = options.rate = self->rates[sampler->program];
  target->n_running++;
  stk_sampler_record_async (sampler, self->fleet, target->process, &options,
                            self->clocks_only && sampler == self->dump_sampler ? STK_RUN_CLOCKS_ONLY
                                                                               : 0,
                            &listener, self->stop, recorded_cb, target);
}

static void
record (Target *target)
{
  StkSession *self = target->session;

  self->n_ready -= target->ready;
  target->ready = FALSE;
  target->recorded->sampler = self->samplers.preferred->name;
  target->recorded->mode = self->options.mode;
  start_sampler (target, self->samplers.preferred);
  if (self->samplers.fallback != NULL)
    start_sampler (target, self->samplers.fallback);
}

static void
choose_rate (StkSession *self, const StkSampler *sampler, const StkLoad *loads)
{
  StkRecordOptions options = self->options;

  options.as_fallback = sampler == self->samplers.fallback;
  self->rates[sampler->program] = sampler->choose_rate (&options, loads, self->targets->len);
}

void
stk_session_begin (StkSession *self)
{
  g_return_if_fail (self != NULL && self->start_time == 0);

  Target **targets = (Target **) self->targets->pdata;
  g_autofree StkLoad *loads = g_new (StkLoad, self->targets->len);
  StkRecordingInfo *recording = self->capture->recording;

  for (guint i = 0; i < self->targets->len; i++)
    loads[i] = (StkLoad){ targets[i]->process->host, targets[i]->first_dump };
  choose_rate (self, self->samplers.preferred, loads);
  if (self->samplers.fallback != NULL)
    choose_rate (self, self->samplers.fallback, loads);
  if (!g_cancellable_is_cancelled (self->stop))
    self->start_time = g_get_monotonic_time ();
  g_date_time_unref (recording->started);
  recording->started = g_date_time_new_now_local ();

  for (guint i = 0; i < self->targets->len; i++)
    if (targets[i]->ready)
      record (targets[i]);
}

static void
grace_over_cb (gpointer data)
{
  StkSession *self = data;

  self->grace_timer = 0;
  stk_session_begin (self);
}

/* Finishes once it is closed and all are done. Begins once all are ready, or soon after some are.
 */
static void
take_next_step (StkSession *self)
{
  g_clear_handle_id (&self->grace_timer, g_source_remove);
  if (self->task != NULL && self->n_at[STK_STAGE_DONE] == self->targets->len
      && self->n_newcomer_dumps == 0)
    finish (self);
  else if (self->n_ready > 0 && self->n_ready == self->n_at[STK_STAGE_PREPARING])
    stk_session_begin (self);
  else if (self->n_ready > 0)
    self->grace_timer = g_timeout_add_once (GRACE_SECONDS * 1000, grace_over_cb, self);
}

void
stk_session_begin_when_ready (StkSession *self)
{
  g_return_if_fail (self != NULL && self->task == NULL);

  take_next_step (self);
}

/* `record` tries for longer than `dump` does, so most failures deserve that second chance. */
static gboolean
is_final (const StkSession *self, StkOutcome outcome)
{
  if (outcome == STK_OUTCOME_SAMPLER_MISSING || outcome == STK_OUTCOME_SAMPLER_HUNG)
    return self->dump_sampler == self->samplers.preferred;
  return outcome == STK_OUTCOME_GONE || outcome == STK_OUTCOME_PERMISSION_DENIED
         || outcome == STK_OUTCOME_DENIED_AS_ROOT || outcome == STK_OUTCOME_HOST_LOST;
}

static void
first_dump_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  Target *target = data;
  StkSession *self = target->session;
  g_autoptr (StkSamplerRun) run = stk_sampler_run_finish (result);

  if (is_final (self, run->outcome))
    {
      stk_recorded_process_set_outcome (target->recorded, run->outcome, run->detail);
      end_target (target);
      return;
    }
  stk_recorded_process_note_output (target->recorded, STK_ARTEFACT_START_DUMP, run);
  target->first_dump = g_steal_pointer (&run->dump);
  target->ready = TRUE;
  self->n_ready++;
  if (self->start_time != 0)
    record (target);
  else
    take_next_step (self);
}

StkSession *
stk_session_new (StkFleet *fleet, StkCapture *capture, StkSpool *spool,
                 const StkRecordOptions *options, gboolean clocks_only, GCancellable *stop,
                 StkStageFunc changed, gpointer user_data)
{
  g_return_val_if_fail (
      STK_IS_FLEET (fleet) && capture != NULL && options != NULL && G_IS_CANCELLABLE (stop), NULL);

  StkSession *self = g_new0 (StkSession, 1);

  self->samplers = stk_samplers_choose_for_options (options);
  self->dump_sampler = self->samplers.preferred->streams ? self->samplers.fallback
                                                         : self->samplers.preferred;
  self->spool = spool;
  self->fleet = g_object_ref (fleet);
  self->capture = stk_capture_ref (capture);
  self->options = *options;
  self->clocks_only = clocks_only;
  self->stop = g_object_ref (stop);
  self->changed = changed;
  self->user_data = user_data;
  self->targets = g_ptr_array_new_with_free_func (target_free);
  self->ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

StkRecordedProcess *
stk_session_add (StkSession *self, StkProcess *process, StkProgress *progress)
{
  Target *target;

  g_return_val_if_fail (self != NULL && self->task == NULL && process != NULL, NULL);

  if (!g_hash_table_add (self->ids, stk_process_dup_id (process)))
    {
      stk_session_note_left_out (self);
      return NULL;
    }
  target = g_new (Target, 1);
  *target = (Target){
    .session = self,
    .process = stk_process_ref (process),
    .progress = progress,
    .recorded = stk_capture_note_process (self->capture, process),
  };
  g_ptr_array_add (self->targets, target);
  self->n_at[STK_STAGE_PREPARING]++;
  target->recorded->joined = stk_session_has_begun (self);
  if (target->recorded->joined)
    record (target);
  else if (self->dump_sampler != NULL)
    take_dump (target, self->stop, first_dump_cb);
  else
    {
      target->ready = TRUE;
      self->n_ready++;
    }
  return target->recorded;
}

void
stk_session_note_left_out (StkSession *self)
{
  g_return_if_fail (self != NULL);

  self->capture->recording->processes_left_out = TRUE;
}

gboolean
stk_session_has_begun (const StkSession *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->start_time != 0;
}

gboolean
stk_session_is_over (const StkSession *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return g_cancellable_is_cancelled (self->stop)
         || (stk_session_has_begun (self) && self->options.duration > 0
             && get_elapsed (self) > self->options.duration - SHORTEST_SECONDS);
}

gboolean
stk_session_is_idle (const StkSession *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return get_stage (self) == STK_STAGE_FINISHING;
}

void
stk_session_close_async (StkSession *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (self != NULL && self->task == NULL);

  self->task = g_task_new (NULL, self->stop, callback, user_data);
  g_task_set_check_cancellable (self->task, FALSE);
  take_next_step (self);
}

StkCapture *
stk_session_close_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_TASK (result), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

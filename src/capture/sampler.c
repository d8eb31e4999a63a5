#include "capture/sampler.h"

#include "capture/describe.h"
#include "capture/rate.h"

/* How long the others wait for a slow process or host, so that all can start together. */
#define GRACE_SECONDS 3

typedef struct
{
  StkSampler *sampler;
  StkProcess *process;
  StkProgress *progress; /* may be NULL */
  StkDraftProcess *draft;
  StkStage stage;
  StkDump *first_dump;
  gboolean ready; /* its first dump is in, and it waits for the others */
  gboolean late;  /* it came after sampling began, and gets its first dump once it is sampled */
} Target;

struct StkSampler
{
  GTask *task; /* NULL until it is closed */
  StkFleet *fleet;
  StkRecordOptions options;
  gboolean clocks_only;
  GCancellable *stop;
  StkStageFunc changed;
  gpointer user_data;
  StkDraft *draft;
  GPtrArray *targets;
  guint n_at[STK_STAGE_DONE + 1];
  guint n_ready;
  guint n_late_dumps;
  guint grace_timer;
  gint64 start_time; /* monotonic; 0 until py-spy is told to record */
};

static void
target_free (gpointer data)
{
  Target *self = data;

  stk_process_unref (self->process);
  g_clear_pointer (&self->first_dump, stk_dump_free);
  g_free (self);
}

static void
finish (StkSampler *self)
{
  g_autoptr (GTask) task = self->task;

  if (self->start_time != 0 || !g_task_return_error_if_cancelled (task))
    g_task_return_pointer (task, stk_draft_ref (self->draft), (GDestroyNotify) stk_draft_unref);

  g_ptr_array_unref (self->targets);
  stk_draft_unref (self->draft);
  g_object_unref (self->stop);
  g_object_unref (self->fleet);
  g_free (self);
}

static StkStage
get_stage (const StkSampler *self)
{
  if (self->n_at[STK_STAGE_SAMPLING] > 0)
    return STK_STAGE_SAMPLING;
  return self->n_at[STK_STAGE_PREPARING] > 0 ? STK_STAGE_PREPARING : STK_STAGE_FINISHING;
}

static void
set_stage (Target *target, StkStage stage)
{
  StkSampler *self = target->sampler;

  self->n_at[target->stage]--;
  self->n_at[stage]++;
  target->stage = stage;
  if (target->progress != NULL)
    target->progress->stage = stage;
  if (self->changed != NULL)
    self->changed (get_stage (self), self->user_data);
}

static void advance (StkSampler *self);

static void
end_target (Target *target)
{
  const StkFacts *facts = target->draft->facts;
  StkProgress *progress = target->progress;

  if (progress != NULL)
    progress->outcome = stk_outcome_from_string (facts->outcome);
  if (progress != NULL && progress->outcome != STK_OUTCOME_OK)
    progress->message = stk_outcome_dup_message (progress->outcome, facts->detail);
  set_stage (target, STK_STAGE_DONE);
  advance (target->sampler);
}

static void
take_dump (Target *target, GCancellable *stop, GAsyncReadyCallback callback)
{
  const StkSampler *self = target->sampler;

  stk_attempt_dump_async (self->fleet, target->process, self->options.native ? STK_RUN_NATIVE : 0,
                          stop, callback, target);
}

static void
last_dump_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  Target *target = data;
  g_autoptr (StkAttempt) attempt = stk_attempt_finish (result);

  if (attempt->dump != NULL)
    target->draft->dump = g_bytes_ref (attempt->run->data);
  end_target (target);
}

static void
recorded_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  Target *target = data;
  g_autoptr (StkAttempt) attempt = stk_attempt_finish (result);
  StkFacts *facts = target->draft->facts;

  stk_describe_attempt (facts, attempt);
  if (stk_outcome_is_success (attempt->verdict.outcome))
    target->draft->record = g_bytes_ref (attempt->run->data);

  if (facts->exited || !stk_outcome_was_read (attempt->verdict.outcome))
    end_target (target);
  else
    {
      set_stage (target, STK_STAGE_FINISHING);
      take_dump (target, NULL, last_dump_cb);
    }
}

static void
late_dump_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  Target *target = data;
  g_autoptr (StkAttempt) attempt = stk_attempt_finish (result);

  if (attempt->dump != NULL)
    target->draft->start_dump = g_bytes_ref (attempt->run->data);
  target->sampler->n_late_dumps--;
  advance (target->sampler);
}

static double
get_elapsed (const StkSampler *self)
{
  return (double) (g_get_monotonic_time () - self->start_time) / G_USEC_PER_SEC;
}

static void
started_cb (gpointer data)
{
  Target *target = data;

  target->draft->facts->offset = get_elapsed (target->sampler);
  set_stage (target, STK_STAGE_SAMPLING);
  if (!target->late)
    return;
  target->sampler->n_late_dumps++;
  take_dump (target, NULL, late_dump_cb);
}

static void
record (Target *target)
{
  StkSampler *self = target->sampler;

  self->n_ready -= target->ready;
  target->ready = FALSE;
  target->draft->facts->mode = self->options.mode;
  target->draft->facts->rate = self->options.rate;
  stk_attempt_record_async (self->fleet, target->process, &self->options,
                            self->clocks_only ? STK_RUN_CLOCKS_ONLY : 0, started_cb, self->stop,
                            recorded_cb, target);
}

void
stk_sampler_begin (StkSampler *self)
{
  Target **targets = (Target **) self->targets->pdata;
  g_autofree StkLoad *loads = g_new (StkLoad, self->targets->len);
  StkRecordingFacts *recording = self->draft->recording;

  for (guint i = 0; i < self->targets->len; i++)
    loads[i] = (StkLoad){ targets[i]->process->host, targets[i]->first_dump };
  self->options.rate = stk_rate_choose (&self->options, loads, self->targets->len);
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
  StkSampler *self = data;

  self->grace_timer = 0;
  stk_sampler_begin (self);
}

static void
advance (StkSampler *self)
{
  g_clear_handle_id (&self->grace_timer, g_source_remove);
  if (self->task != NULL && self->n_at[STK_STAGE_DONE] == self->targets->len
      && self->n_late_dumps == 0)
    finish (self);
  else if (self->n_ready > 0 && self->n_ready == self->n_at[STK_STAGE_PREPARING])
    stk_sampler_begin (self);
  else if (self->n_ready > 0)
    self->grace_timer = g_timeout_add_once (GRACE_SECONDS * 1000, grace_over_cb, self);
}

/* `record` tries for longer than `dump` does, so most failures deserve that second chance. */
static gboolean
is_final (StkOutcome outcome)
{
  return outcome == STK_OUTCOME_GONE || outcome == STK_OUTCOME_PERMISSION_DENIED
         || outcome == STK_OUTCOME_DENIED_AS_ROOT || outcome == STK_OUTCOME_PY_SPY_MISSING
         || outcome == STK_OUTCOME_PY_SPY_HUNG || outcome == STK_OUTCOME_HOST_LOST;
}

static void
first_dump_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  Target *target = data;
  StkSampler *self = target->sampler;
  g_autoptr (StkAttempt) attempt = stk_attempt_finish (result);

  if (is_final (attempt->verdict.outcome))
    {
      stk_describe_outcome (target->draft->facts, attempt->verdict.outcome,
                            attempt->verdict.detail);
      end_target (target);
      return;
    }
  if (attempt->dump != NULL)
    target->draft->start_dump = g_bytes_ref (attempt->run->data);
  target->first_dump = g_steal_pointer (&attempt->dump);
  target->ready = TRUE;
  self->n_ready++;
  if (self->start_time != 0)
    record (target);
  else
    advance (self);
}

StkSampler *
stk_sampler_new (StkFleet *fleet, StkDraft *draft, const StkRecordOptions *options,
                 gboolean clocks_only, GCancellable *stop, StkStageFunc changed, gpointer user_data)
{
  StkSampler *self = g_new0 (StkSampler, 1);

  self->fleet = g_object_ref (fleet);
  self->draft = stk_draft_ref (draft);
  self->options = *options;
  self->clocks_only = clocks_only;
  self->stop = g_object_ref (stop);
  self->changed = changed;
  self->user_data = user_data;
  self->targets = g_ptr_array_new_with_free_func (target_free);
  return self;
}

StkDraftProcess *
stk_sampler_add (StkSampler *self, StkProcess *process, StkProgress *progress)
{
  Target *target = g_new (Target, 1);

  *target = (Target){
    .sampler = self,
    .process = stk_process_ref (process),
    .progress = progress,
    .draft = stk_draft_add_process (self->draft, stk_describe_process (process)),
    .late = self->start_time != 0,
  };
  g_ptr_array_add (self->targets, target);
  self->n_at[STK_STAGE_PREPARING]++;
  if (target->late)
    record (target);
  else
    take_dump (target, self->stop, first_dump_cb);
  return target->draft;
}

void
stk_sampler_close_async (StkSampler *self, GAsyncReadyCallback callback, gpointer user_data)
{
  self->task = g_task_new (NULL, self->stop, callback, user_data);
  g_task_set_check_cancellable (self->task, FALSE);
  advance (self);
}

StkDraft *
stk_sampler_close_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

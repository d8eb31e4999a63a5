#include "capture/sampler.h"

#include "capture/describe.h"
#include "capture/rate.h"

/* How long the others wait for a slow process or host, so that all can start together. */
#define GRACE_SECONDS 3

typedef struct Sampler Sampler;

typedef struct
{
  Sampler *sampler;
  StkProgress *progress;
  StkDraftProcess *draft;
  StkDump *first_dump;
  gboolean ready; /* its first dump is in, and it waits for the others */
} Target;

struct Sampler
{
  GTask *task;
  StkFleet *fleet;
  const StkTargets *chosen;
  StkRecordOptions options;
  StkStageFunc changed;
  gpointer user_data;
  StkDraft *draft;

  Target *targets;
  guint n_targets;
  guint n_at[STK_STAGE_DONE + 1];
  guint n_ready;
  guint grace_timer;
  gint64 start_time; /* monotonic; 0 until py-spy is told to record */
};

static GCancellable *
get_stop (Sampler *self)
{
  return g_task_get_cancellable (self->task);
}

static void
finish (Sampler *self)
{
  g_autoptr (GTask) task = self->task;

  stk_describe_end (self->draft->recording, self->fleet, self->chosen);
  if (self->start_time != 0 || !g_task_return_error_if_cancelled (task))
    g_task_return_pointer (task, stk_draft_ref (self->draft), (GDestroyNotify) stk_draft_unref);

  g_clear_handle_id (&self->grace_timer, g_source_remove);
  for (guint i = 0; i < self->n_targets; i++)
    g_clear_pointer (&self->targets[i].first_dump, stk_dump_free);
  g_free (self->targets);
  stk_draft_unref (self->draft);
  g_free (self);
}

static StkStage
get_stage (const Sampler *self)
{
  if (self->n_at[STK_STAGE_SAMPLING] > 0)
    return STK_STAGE_SAMPLING;
  return self->n_at[STK_STAGE_PREPARING] > 0 ? STK_STAGE_PREPARING : STK_STAGE_FINISHING;
}

static void
set_stage (Target *target, StkStage stage)
{
  Sampler *self = target->sampler;

  self->n_at[target->progress->stage]--;
  self->n_at[stage]++;
  target->progress->stage = stage;
  self->changed (get_stage (self), self->user_data);
}

static void advance (Sampler *self);

static void
end_target (Target *target)
{
  const StkFacts *facts = target->draft->facts;
  StkProgress *progress = target->progress;

  progress->outcome = stk_outcome_from_string (facts->outcome);
  if (progress->outcome != STK_OUTCOME_OK)
    progress->message = stk_outcome_dup_message (progress->outcome, facts->detail);
  set_stage (target, STK_STAGE_DONE);
  advance (target->sampler);
}

static void
take_dump (Target *target, GCancellable *stop, GAsyncReadyCallback callback)
{
  const Sampler *self = target->sampler;

  stk_attempt_dump_async (self->fleet, target->progress->process,
                          self->options.native ? STK_RUN_NATIVE : 0, stop, callback, target);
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
started_cb (gpointer data)
{
  Target *target = data;

  target->draft->facts->offset = (double) (g_get_monotonic_time () - target->sampler->start_time)
                                 / G_USEC_PER_SEC;
  set_stage (target, STK_STAGE_SAMPLING);
}

static void
record (Target *target)
{
  Sampler *self = target->sampler;

  target->ready = FALSE;
  self->n_ready--;
  target->draft->facts->mode = self->options.mode;
  target->draft->facts->rate = self->options.rate;
  stk_attempt_record_async (self->fleet, target->progress->process, &self->options, started_cb,
                            get_stop (self), recorded_cb, target);
}

static void
begin_sampling (Sampler *self)
{
  g_autofree StkLoad *loads = g_new (StkLoad, self->n_targets);
  StkRecordingFacts *recording = self->draft->recording;

  for (guint i = 0; i < self->n_targets; i++)
    loads[i] = (StkLoad){ self->targets[i].progress->process->host, self->targets[i].first_dump };
  self->options.rate = stk_rate_choose (&self->options, loads, self->n_targets);

  if (!g_cancellable_is_cancelled (get_stop (self)))
    self->start_time = g_get_monotonic_time ();
  g_date_time_unref (recording->started);
  recording->started = g_date_time_new_now_local ();
  for (guint i = 0; i < self->n_targets; i++)
    if (self->targets[i].ready)
      record (&self->targets[i]);
}

static void
grace_over_cb (gpointer data)
{
  Sampler *self = data;

  self->grace_timer = 0;
  begin_sampling (self);
}

static void
advance (Sampler *self)
{
  g_clear_handle_id (&self->grace_timer, g_source_remove);
  if (self->n_at[STK_STAGE_DONE] == self->n_targets)
    finish (self);
  else if (self->n_ready > 0 && self->n_ready == self->n_at[STK_STAGE_PREPARING])
    begin_sampling (self);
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
  Sampler *self = target->sampler;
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

void
stk_sampler_run_async (StkFleet *fleet, const StkTargets *targets, const StkRecordOptions *options,
                       StkProgress *progress, StkStageFunc changed, GCancellable *stop,
                       GAsyncReadyCallback callback, gpointer user_data)
{
  Sampler *self = g_new0 (Sampler, 1);

  self->task = g_task_new (NULL, stop, callback, user_data);
  g_task_set_check_cancellable (self->task, FALSE);
  self->fleet = fleet;
  self->chosen = targets;
  self->options = *options;
  self->changed = changed;
  self->user_data = user_data;
  self->draft = stk_draft_new (stk_describe_recording ("record", targets->name, options));
  self->n_targets = self->n_at[STK_STAGE_PREPARING] = targets->processes->len;
  self->targets = g_new0 (Target, self->n_targets);

  for (guint i = 0; i < self->n_targets; i++)
    {
      self->targets[i] = (Target){
        .sampler = self,
        .progress = &progress[i],
        .draft = stk_draft_add_process (self->draft, stk_describe_process (progress[i].process)),
      };
      take_dump (&self->targets[i], stop, first_dump_cb);
    }
}

StkDraft *
stk_sampler_run_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

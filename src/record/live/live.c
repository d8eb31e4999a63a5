#include "record/live/live.h"

#include "record/bookkeeping.h"
#include "record/dump.h"
#include "record/live/rolling-buffer-async.h"
#include "record/live/trace-slicer.h"
#include "record/watch/tracer.h"
#include "samplers/probe/probe.h"
#include "samplers/samplers.h"

#include <glib/gi18n.h>

#define SLICE_SECONDS 1
#define MAX_MISSES 3

/* The slices of several processes that end together make one signal. */
#define SIGNAL_DELAY_MS 200

typedef struct
{
  StkOutcome outcome; /* not OK once it is no longer watched */
  char *detail;
  gboolean is_sliced;       /* by py-spy, in short recordings */
  StkOutcome probe_outcome; /* why the probe does not stream it */
  guint misses;
  gboolean running;
} Target;

struct _StkLive
{
  GObject parent_instance;

  const StkSampler *sampler; /* of the slices */
  StkFleet *fleet;
  StkTargets *targets;
  StkRecordOptions options; /* of the slices; the rate is set before the first */
  int rate;                 /* that the samples in the buffer stand for; 0 until it is known */
  Target *states;
  StkRollingBuffer *buffer;
  GCancellable *stop; /* of the slices under way; NULL until the first dumps are in */
  gboolean is_dumping;
  GCancellable *released;

  /* NULL if the options need py-spy. */
  StkHistory *history;
  StkTracer *tracer; /* also while it is paused */
  StkTraceSlicer *slicer;
  double traced_until; /* on the history's clock, while it is paused */
  guint cut_timer;
  gboolean is_cutting;

  GError *error;
  GDateTime *started;
  gint64 origin;    /* the monotonic time at which the buffer's clock was 0, pauses left out */
  gint64 paused_at; /* 0 unless it is paused */
  guint signal_timer;
};

/* One short recording on its way into the buffer. It does not keep the StkLive alive. */
typedef struct
{
  StkLive *live;
  GCancellable *released;
  StkRollingBuffer *buffer;
  guint index;
} Slice;

G_DEFINE_FINAL_TYPE (StkLive, stk_live, G_TYPE_OBJECT)

static guint changed_signal;

static void
finalize (GObject *object)
{
  StkLive *self = STK_LIVE (object);

  g_cancellable_cancel (self->released);
  g_cancellable_cancel (self->stop);
  g_clear_handle_id (&self->signal_timer, g_source_remove);
  g_clear_handle_id (&self->cut_timer, g_source_remove);
  g_clear_object (&self->tracer);
  g_clear_pointer (&self->slicer, stk_trace_slicer_unref);
  g_clear_pointer (&self->history, stk_history_unref);
  for (guint i = 0; i < self->targets->processes->len; i++)
    g_free (self->states[i].detail);
  g_free (self->states);
  stk_targets_unref (self->targets);
  stk_rolling_buffer_unref (self->buffer);
  g_date_time_unref (self->started);
  g_clear_error (&self->error);
  g_clear_object (&self->stop);
  g_object_unref (self->released);
  g_object_unref (self->fleet);
  G_OBJECT_CLASS (stk_live_parent_class)->finalize (object);
}

static void
stk_live_class_init (StkLiveClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  changed_signal = g_signal_new ("changed", STK_TYPE_LIVE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
stk_live_init (StkLive *self)
{
  self->released = g_cancellable_new ();
  self->origin = g_get_monotonic_time ();
}

static void
emit_changed_cb (gpointer data)
{
  StkLive *self = data;

  self->signal_timer = 0;
  g_signal_emit (self, changed_signal, 0);
}

static void
queue_changed (StkLive *self)
{
  if (self->signal_timer == 0)
    self->signal_timer = g_timeout_add_once (SIGNAL_DELAY_MS, emit_changed_cb, self);
}

static StkCapture *
new_empty_capture (StkLive *self)
{
  StkCapture *capture = stk_capture_new_for_recording (
      stk_recording_info_begin ("live", self->targets->name, &self->options));

  capture->recording->duration = 0;
  stk_recording_info_note_end (capture->recording, self->fleet, self->targets);
  for (guint i = 0; i < self->targets->processes->len; i++)
    {
      StkRecordedProcess *process = stk_capture_note_process (capture,
                                                              self->targets->processes->pdata[i]);

      process->sampler = self->states[i].is_sliced ? self->sampler->name : stk_probe_sampler.name;
      process->mode = self->options.mode;
      process->rate = self->rate;
      stk_recorded_process_set_outcome (process, self->states[i].outcome, self->states[i].detail);
    }
  return capture;
}

static void
end_if_none_is_left (StkLive *self)
{
  g_autoptr (StkCapture) capture = NULL;

  for (guint i = 0; i < self->targets->processes->len; i++)
    if (self->states[i].outcome == STK_OUTCOME_OK)
      return;

  capture = new_empty_capture (self);
  if (stk_record_check_any_read (capture, &self->error))
    g_set_error_literal (
        &self->error, STK_RECORD_ERROR, STK_RECORD_ERROR_NOTHING_READ,
        ngettext ("The process has ended.", "The processes have ended.", capture->processes->len));
}

static void
drop_target (StkLive *self, Target *state, StkOutcome outcome)
{
  if (state->outcome != STK_OUTCOME_OK)
    return;
  state->outcome = outcome;
  end_if_none_is_left (self);
  queue_changed (self);
}

static double
get_buffer_time (StkLive *self)
{
  gint64 now = self->paused_at != 0 ? self->paused_at : g_get_monotonic_time ();

  return (double) (now - self->origin) / G_USEC_PER_SEC;
}

/* Slices by py-spy */

static void
judge_slice (StkLive *self, Target *state, const StkSamplerRun *run)
{
  StkOutcome outcome = run->outcome == STK_OUTCOME_GONE ? STK_OUTCOME_EXITED : run->outcome;

  if (outcome == STK_OUTCOME_STOPPED_TOO_SOON
      || (outcome != STK_OUTCOME_EXITED && stk_outcome_was_read (outcome)))
    state->misses = 0;
  else if (outcome == STK_OUTCOME_EXITED || ++state->misses == MAX_MISSES)
    {
      g_free (state->detail);
      state->detail = g_strdup (run->detail);
      drop_target (self, state, outcome);
    }
}

static void
entered_cb (GObject *source, GAsyncResult *result, gpointer self)
{
  if (stk_rolling_buffer_enter_finish (result))
    queue_changed (self);
}

static void start_slices (StkLive *self, guint first, guint count);

static void
sliced_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Slice *slice = data;
  g_autoptr (GCancellable) released = slice->released;
  g_autoptr (StkRollingBuffer) buffer = slice->buffer;
  g_autoptr (StkSamplerRun) run = stk_sampler_run_finish (result);
  StkLive *self = slice->live;

  if (g_cancellable_is_cancelled (released))
    return;

  self->states[slice->index].running = FALSE;
  judge_slice (self, &self->states[slice->index], run);
  start_slices (self, slice->index, 1);
  stk_rolling_buffer_enter_async (buffer, slice->index, get_buffer_time (self),
                                  (double) self->rate / self->options.rate, g_steal_pointer (&run),
                                  released, entered_cb, self);
}

static void
start_slices (StkLive *self, guint first, guint count)
{
  for (guint i = first; self->stop != NULL && self->paused_at == 0 && i < first + count; i++)
    if (self->states[i].is_sliced && !self->states[i].running
        && self->states[i].outcome == STK_OUTCOME_OK)
      {
        Slice slice = { self, g_object_ref (self->released), stk_rolling_buffer_ref (self->buffer),
                        i };

        self->states[i].running = TRUE;
        stk_sampler_record_async (self->sampler, self->fleet, self->targets->processes->pdata[i],
                                  &self->options, 0, NULL, self->stop, sliced_cb,
                                  g_memdup2 (&slice, sizeof slice));
      }
}

/* Ends the slices that are under way, and starts new ones unless it is paused. */
static void
restart (StkLive *self)
{
  if (self->stop == NULL)
    return;
  g_cancellable_cancel (self->stop);
  g_object_unref (self->stop);
  self->stop = g_cancellable_new ();
  start_slices (self, 0, self->targets->processes->len);
}

/* Takes `error` over. Why the probe failed says more than that py-spy did too. */
static void
give_up_on_slices (StkLive *self, GError *error)
{
  for (guint i = 0; self->history != NULL && i < self->targets->processes->len; i++)
    if (self->states[i].is_sliced)
      drop_target (self, &self->states[i], self->states[i].probe_outcome);
  if (self->history == NULL)
    self->error = g_steal_pointer (&error);
  g_clear_error (&error);
  queue_changed (self);
}

static void
dumped_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (StkCapture) dumps = stk_dump_take_finish (result, &error);
  g_autofree StkLoad *loads = NULL;
  StkLive *self = data;

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  self->is_dumping = FALSE;
  if (dumps == NULL)
    {
      give_up_on_slices (self, g_steal_pointer (&error));
      return;
    }

  loads = g_new (StkLoad, dumps->processes->len);
  for (guint i = 0; i < dumps->processes->len; i++)
    loads[i] = (StkLoad){ stk_capture_process (dumps, i)->info->host,
                          stk_capture_process (dumps, i)->dump };
  self->options.rate = self->sampler->choose_rate (&self->options, loads, dumps->processes->len);
  self->rate = self->rate > 0 ? self->rate : self->options.rate;
  self->stop = g_cancellable_new ();
  start_slices (self, 0, self->targets->processes->len);
}

/* py-spy's rate depends on what its dumps show. */
static void
begin_slices (StkLive *self, guint index)
{
  self->states[index].is_sliced = TRUE;
  start_slices (self, index, 1);
  if (self->stop != NULL || self->is_dumping)
    return;
  self->is_dumping = TRUE;
  stk_dump_take_async (self->fleet, self->targets, STK_DUMP_ONLY_EXTERNAL, self->released,
                       dumped_cb, self);
}

/* The probe's stream */

static guint
find_target (StkLive *self, const StkProcess *process)
{
  guint index = 0;

  g_ptr_array_find_with_equal_func (self->targets->processes, process, stk_process_equal, &index);
  return index;
}

static void
exited_cb (StkLive *self, const StkExitNote *note)
{
  drop_target (self, &self->states[find_target (self, note->process)], STK_OUTCOME_EXITED);
}

static void
failed_cb (StkLive *self, StkProcess *process, const StkSamplerRun *run)
{
  guint index = find_target (self, process);
  Target *state = &self->states[index];

  if (state->is_sliced || state->outcome != STK_OUTCOME_OK)
    return;
  state->probe_outcome = run->outcome;
  state->detail = g_strdup (run->detail);
  if (run->outcome == STK_OUTCOME_HOST_LOST || self->options.samplers == STK_SAMPLERS_PROBE)
    drop_target (self, state, run->outcome);
  else
    begin_slices (self, index);
}

static void
cut_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  StkLive *self = data;

  if (!stk_trace_slicer_cut_finish (result))
    return;
  self->is_cutting = FALSE;
  queue_changed (self);
}

static gboolean
cut_timer_cb (gpointer data)
{
  StkLive *self = data;

  if (self->is_cutting)
    return G_SOURCE_CONTINUE;
  self->is_cutting = TRUE;
  stk_trace_slicer_cut_async (self->slicer, get_buffer_time (self), self->released, cut_cb, self);
  if (self->tracer != NULL && self->error == NULL)
    return G_SOURCE_CONTINUE;
  self->cut_timer = 0;
  return G_SOURCE_REMOVE;
}

static void
forget_traces (StkLive *self)
{
  StkRecordingInfo *recording = stk_recording_info_begin ("live", self->targets->name,
                                                          &self->options);

  recording->duration = 0;
  recording->rate = self->rate;
  stk_recording_info_note_hosts (recording, self->fleet, self->targets);
  g_clear_pointer (&self->slicer, stk_trace_slicer_unref);
  g_clear_pointer (&self->history, stk_history_unref);
  self->history = stk_history_new (recording, STK_LIVE_MAX_WINDOW);
  self->slicer = stk_trace_slicer_new (self->history, self->targets->processes, self->buffer);
  self->traced_until = 0;
}

static void
restart_tracer (StkLive *self)
{
  if (self->tracer != NULL)
    self->traced_until = stk_history_get_time (self->history);
  g_clear_object (&self->tracer);
  if (self->history == NULL || self->paused_at != 0 || self->error != NULL)
    return;
  self->tracer = stk_tracer_new (self->fleet, self->targets, STK_TRACER_TARGETS, self->rate,
                                 self->history);
  g_signal_connect_object (self->tracer, "exited", G_CALLBACK (exited_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->tracer, "failed", G_CALLBACK (failed_cb), self, G_CONNECT_SWAPPED);
  if (self->cut_timer == 0)
    self->cut_timer = g_timeout_add (SLICE_SECONDS * 1000, cut_timer_cb, self);
}

StkLive *
stk_live_new (StkFleet *fleet, StkTargets *targets, const StkRecordOptions *options)
{
  StkLive *self;

  g_return_val_if_fail (targets->processes->len > 0, NULL);

  self = g_object_new (STK_TYPE_LIVE, NULL);
  self->sampler = stk_samplers_get (STK_PROGRAM_EXTERNAL);
  self->fleet = g_object_ref (fleet);
  self->targets = stk_targets_ref (targets);
  self->options = *options;
  self->options.duration = SLICE_SECONDS;
  self->options.svg_record = FALSE;
  self->states = g_new0 (Target, targets->processes->len);
  self->buffer = stk_rolling_buffer_new (targets->processes->len, STK_LIVE_MAX_WINDOW);
  self->started = g_date_time_new_now_local ();
  if (stk_samplers_choose_for_options (&self->options).preferred->streams)
    {
      self->rate = stk_probe_sampler.choose_rate (options, NULL, 0);
      forget_traces (self);
      restart_tracer (self);
    }
  for (guint i = 0; self->history == NULL && i < targets->processes->len; i++)
    begin_slices (self, i);
  return self;
}

void
stk_live_set_paused (StkLive *self, gboolean paused)
{
  g_return_if_fail (STK_IS_LIVE (self));

  if (!paused == (self->paused_at == 0))
    return;
  if (!paused)
    self->origin += g_get_monotonic_time () - self->paused_at;
  self->paused_at = paused ? g_get_monotonic_time () : 0;
  restart (self);
  restart_tracer (self);
}

void
stk_live_reset (StkLive *self)
{
  g_return_if_fail (STK_IS_LIVE (self));

  stk_rolling_buffer_unref (self->buffer);
  self->buffer = stk_rolling_buffer_new (self->targets->processes->len, STK_LIVE_MAX_WINDOW);
  g_date_time_unref (self->started);
  self->started = g_date_time_new_now_local ();
  restart (self);
  if (self->history != NULL)
    forget_traces (self);
  restart_tracer (self);
  queue_changed (self);
}

StkCapture *
stk_live_dup_excerpt (StkLive *self, guint window)
{
  StkCapture *excerpt;
  double end;

  g_return_val_if_fail (STK_IS_LIVE (self), NULL);

  /* The traces of a job that has ended slip out of the window, while its slices stay. */
  for (guint i = 0; i < self->targets->processes->len; i++)
    if (self->states[i].is_sliced || self->error != NULL)
      return NULL;
  end = self->tracer != NULL ? stk_history_get_time (self->history) : self->traced_until;
  excerpt = stk_history_excerpt (self->history, (StkExcerpt){ end - window });
  stk_excerpt_rebase (excerpt);
  return excerpt;
}

const GError *
stk_live_get_error (StkLive *self)
{
  g_return_val_if_fail (STK_IS_LIVE (self), NULL);

  return self->error;
}

static void
gathered_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  int rate = STK_LIVE (g_task_get_source_object (task))->rate;
  StkCapture *capture = stk_rolling_buffer_gather_finish (result);

  capture->profile->interval = rate > 0 ? 1.0 / rate : 0;
  g_task_return_pointer (task, capture, (GDestroyNotify) stk_capture_unref);
}

void
stk_live_snapshot_async (StkLive *self, guint window, GCancellable *cancellable,
                         GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (STK_IS_LIVE (self));

  g_autoptr (StkCapture) capture = new_empty_capture (self);
  StkRecordingInfo *recording = capture->recording;
  g_autoptr (GDateTime) window_start = g_date_time_add_seconds (recording->ended, -1.0 * window);

  g_date_time_unref (recording->started);
  recording->started = g_date_time_ref (
      window > 0 && g_date_time_compare (window_start, self->started) > 0 ? window_start
                                                                          : self->started);
  stk_rolling_buffer_gather_async (self->buffer, window, capture, gathered_cb,
                                   g_task_new (self, cancellable, callback, user_data));
}

StkCapture *
stk_live_snapshot_finish (StkLive *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

#include "capture/watch.h"

#include "capture/describe.h"
#include "capture/failures.h"
#include "capture/ledger-async.h"
#include "capture/rate.h"
#include "capture/stacks.h"

#include <glib/gi18n.h>

#define SLICE_SECONDS 1
#define MAX_MISSES 3

/* The slices of several processes that end together make one signal. */
#define SIGNAL_DELAY_MS 200

typedef struct
{
  StkOutcome outcome; /* not OK once it is no longer watched */
  char *detail;
  guint misses;
  gboolean running;
} Lane;

struct _StkWatch
{
  GObject parent_instance;

  StkFleet *fleet;
  StkTargets *targets;
  StkRecordOptions options; /* the rate is set before the first slice */
  Lane *lanes;
  StkLedger *ledger;
  GCancellable *stop; /* of the slices under way; NULL until the first dumps are in */
  GCancellable *released;
  GError *error;
  GDateTime *started;
  gint64 origin;    /* the monotonic time at which the ledger's clock was 0, pauses left out */
  gint64 paused_at; /* 0 unless it is paused */
  guint signal_timer;
};

/* One short recording on its way into the ledger. It does not keep the watch alive. */
typedef struct
{
  StkWatch *watch;
  GCancellable *released;
  StkLedger *ledger;
  guint index;
} Turn;

G_DEFINE_FINAL_TYPE (StkWatch, stk_watch, G_TYPE_OBJECT)

static guint changed_signal;

static void
finalize (GObject *object)
{
  StkWatch *self = STK_WATCH (object);

  g_cancellable_cancel (self->released);
  g_cancellable_cancel (self->stop);
  g_clear_handle_id (&self->signal_timer, g_source_remove);
  for (guint i = 0; i < self->targets->processes->len; i++)
    g_free (self->lanes[i].detail);
  g_free (self->lanes);
  stk_targets_unref (self->targets);
  stk_ledger_unref (self->ledger);
  g_date_time_unref (self->started);
  g_clear_error (&self->error);
  g_clear_object (&self->stop);
  g_object_unref (self->released);
  g_object_unref (self->fleet);
  G_OBJECT_CLASS (stk_watch_parent_class)->finalize (object);
}

static void
stk_watch_class_init (StkWatchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  changed_signal = g_signal_new ("changed", STK_TYPE_WATCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
stk_watch_init (StkWatch *self)
{
  self->released = g_cancellable_new ();
  self->origin = g_get_monotonic_time ();
}

static void
emit_changed_cb (gpointer data)
{
  StkWatch *self = data;

  self->signal_timer = 0;
  g_signal_emit (self, changed_signal, 0);
}

static void
queue_changed (StkWatch *self)
{
  if (self->signal_timer == 0)
    self->signal_timer = g_timeout_add_once (SIGNAL_DELAY_MS, emit_changed_cb, self);
}

static StkEvidence *
new_empty_evidence (StkWatch *self)
{
  StkEvidence *evidence = stk_evidence_new (STK_UNIT_SAMPLES);

  stk_recording_facts_free (evidence->recording);
  evidence->recording = stk_describe_recording ("live", self->targets->name, &self->options);
  evidence->recording->duration = 0;
  stk_describe_end (evidence->recording, self->fleet, self->targets);
  for (guint i = 0; i < self->targets->processes->len; i++)
    {
      const StkProcess *process = self->targets->processes->pdata[i];
      g_autofree char *label = stk_process_dup_label (process);
      StkFacts *facts = stk_describe_process (process);

      facts->mode = self->options.mode;
      facts->rate = self->options.rate;
      stk_describe_outcome (facts, self->lanes[i].outcome, self->lanes[i].detail);
      stk_evidence_add_subject (evidence, facts, label);
    }
  return evidence;
}

static void
end_if_none_is_left (StkWatch *self)
{
  g_autoptr (GPtrArray) processes = NULL;
  g_autoptr (StkEvidence) evidence = NULL;

  for (guint i = 0; i < self->targets->processes->len; i++)
    if (self->lanes[i].outcome == STK_OUTCOME_OK)
      return;

  evidence = new_empty_evidence (self);
  processes = g_ptr_array_new ();
  for (guint i = 0; i < evidence->subjects->len; i++)
    g_ptr_array_add (processes, stk_evidence_subject (evidence, i)->facts);
  if (stk_failures_check (evidence->recording, processes, &self->error))
    g_set_error_literal (
        &self->error, STK_CAPTURE_ERROR, STK_CAPTURE_ERROR_NOTHING_READ,
        ngettext ("The process has ended.", "The processes have ended.", processes->len));
}

static void
judge_lane (StkWatch *self, Lane *lane, const StkJudgement *verdict)
{
  StkOutcome outcome = verdict->outcome == STK_OUTCOME_GONE ? STK_OUTCOME_EXITED : verdict->outcome;

  if (outcome == STK_OUTCOME_STOPPED_TOO_SOON
      || (outcome != STK_OUTCOME_EXITED && stk_outcome_was_read (outcome)))
    lane->misses = 0;
  else if (outcome == STK_OUTCOME_EXITED || ++lane->misses == MAX_MISSES)
    {
      lane->outcome = outcome;
      lane->detail = g_strdup (verdict->detail);
      end_if_none_is_left (self);
    }
}

static void
entered_cb (GObject *source, GAsyncResult *result, gpointer self)
{
  if (stk_ledger_enter_finish (result))
    queue_changed (self);
}

static void start_slices (StkWatch *self, guint first, guint count);

static void
sliced_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Turn *turn = data;
  g_autoptr (GCancellable) released = turn->released;
  g_autoptr (StkLedger) ledger = turn->ledger;
  g_autoptr (StkAttempt) attempt = stk_attempt_finish (result);
  StkWatch *self = turn->watch;
  gint64 now;

  if (g_cancellable_is_cancelled (released))
    return;

  now = self->paused_at != 0 ? self->paused_at : g_get_monotonic_time ();
  self->lanes[turn->index].running = FALSE;
  judge_lane (self, &self->lanes[turn->index], &attempt->verdict);
  start_slices (self, turn->index, 1);
  stk_ledger_enter_async (ledger, turn->index, (double) (now - self->origin) / G_USEC_PER_SEC,
                          g_steal_pointer (&attempt), released, entered_cb, self);
}

static void
start_slices (StkWatch *self, guint first, guint count)
{
  for (guint i = first; self->stop != NULL && self->paused_at == 0 && i < first + count; i++)
    if (!self->lanes[i].running && self->lanes[i].outcome == STK_OUTCOME_OK)
      {
        Turn turn = { self, g_object_ref (self->released), stk_ledger_ref (self->ledger), i };

        self->lanes[i].running = TRUE;
        stk_attempt_record_async (self->fleet, self->targets->processes->pdata[i], &self->options,
                                  0, NULL, self->stop, sliced_cb, g_memdup2 (&turn, sizeof turn));
      }
}

/* Ends the slices that are under way, and starts new ones unless it is paused. */
static void
restart (StkWatch *self)
{
  if (self->stop == NULL)
    return;
  g_cancellable_cancel (self->stop);
  g_object_unref (self->stop);
  self->stop = g_cancellable_new ();
  start_slices (self, 0, self->targets->processes->len);
}

static void
dumped_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (StkEvidence) dumps = stk_stacks_take_finish (result, &error);
  g_autofree StkLoad *loads = NULL;
  StkWatch *self = data;

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (dumps == NULL)
    {
      self->error = g_steal_pointer (&error);
      queue_changed (self);
      return;
    }

  loads = g_new (StkLoad, dumps->subjects->len);
  for (guint i = 0; i < dumps->subjects->len; i++)
    loads[i] = (StkLoad){ stk_evidence_subject (dumps, i)->facts->host,
                          stk_evidence_subject (dumps, i)->dump };
  self->options.rate = stk_rate_choose (&self->options, loads, dumps->subjects->len);
  self->stop = g_cancellable_new ();
  start_slices (self, 0, self->targets->processes->len);
}

StkWatch *
stk_watch_new (StkFleet *fleet, StkTargets *targets, const StkRecordOptions *options)
{
  StkWatch *self;

  g_return_val_if_fail (targets->processes->len > 0, NULL);

  self = g_object_new (STK_TYPE_WATCH, NULL);
  self->fleet = g_object_ref (fleet);
  self->targets = stk_targets_ref (targets);
  self->options = *options;
  self->options.duration = SLICE_SECONDS;
  self->options.svg_record = FALSE;
  self->lanes = g_new0 (Lane, targets->processes->len);
  self->ledger = stk_ledger_new (targets->processes->len, STK_WATCH_MAX_WINDOW);
  self->started = g_date_time_new_now_local ();
  stk_stacks_take_async (fleet, targets, 0, self->released, dumped_cb, self);
  return self;
}

void
stk_watch_set_paused (StkWatch *self, gboolean paused)
{
  if (!paused == (self->paused_at == 0))
    return;
  if (!paused)
    self->origin += g_get_monotonic_time () - self->paused_at;
  self->paused_at = paused ? g_get_monotonic_time () : 0;
  restart (self);
}

void
stk_watch_reset (StkWatch *self)
{
  stk_ledger_unref (self->ledger);
  self->ledger = stk_ledger_new (self->targets->processes->len, STK_WATCH_MAX_WINDOW);
  g_date_time_unref (self->started);
  self->started = g_date_time_new_now_local ();
  restart (self);
  queue_changed (self);
}

const GError *
stk_watch_get_error (StkWatch *self)
{
  return self->error;
}

static void
gathered_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  int rate = STK_WATCH (g_task_get_source_object (task))->options.rate;
  StkEvidence *evidence = stk_ledger_gather_finish (result);

  evidence->profile->interval = rate > 0 ? 1.0 / rate : 0;
  g_task_return_pointer (task, evidence, (GDestroyNotify) stk_evidence_unref);
}

void
stk_watch_snapshot_async (StkWatch *self, guint window, GCancellable *cancellable,
                          GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (StkEvidence) evidence = new_empty_evidence (self);
  StkRecordingFacts *recording = evidence->recording;
  g_autoptr (GDateTime) window_start = g_date_time_add_seconds (recording->ended, -1.0 * window);

  g_date_time_unref (recording->started);
  recording->started = g_date_time_ref (
      window > 0 && g_date_time_compare (window_start, self->started) > 0 ? window_start
                                                                          : self->started);
  stk_ledger_gather_async (self->ledger, window, evidence, gathered_cb,
                           g_task_new (self, cancellable, callback, user_data));
}

StkEvidence *
stk_watch_snapshot_finish (StkWatch *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

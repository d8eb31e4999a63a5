#include "record/recording.h"

#include "analysis/summary/failures.h"
#include "process/command.h"
#include "record/bookkeeping.h"
#include "record/command/command.h"
#include "record/newcomers.h"
#include "record/session.h"
#include "samplers/samplers.h"
#include "store/writer-async.h"

#include <sys/wait.h>

/* Changes of many processes make one signal. */
#define PROGRESS_DELAY_MS 100

struct _StkRecording
{
  GObject parent_instance;

  StkFleet *fleet;
  StkRecordOptions options;
  char *name;
  char *parent;
  GCancellable *stop;
  StkStage stage;
  gint64 sampling_began; /* monotonic; 0 before */
  gint64 sampling_ended;

  /* Of running processes. */
  StkTargets *targets;
  StkProgress *progress;
  guint progress_timer;

  /* Of a command. */
  GStrv argv;
  char *folder;
  gboolean capture_output;
  StkLaunch *launch;

  StkSpool *spool; /* until the report is saved */
  StkCapture *unsaved;
  char *failures;
  char *remark;
};

G_DEFINE_FINAL_TYPE (StkRecording, stk_recording, G_TYPE_OBJECT)

static guint changed_signal;
static guint output_signal;

static void
finalize (GObject *object)
{
  StkRecording *self = STK_RECORDING (object);

  for (guint i = 0; i < stk_recording_get_n_processes (self); i++)
    g_free (self->progress[i].message);
  g_free (self->progress);
  g_clear_pointer (&self->targets, stk_targets_unref);
  g_clear_pointer (&self->unsaved, stk_capture_unref);
  g_clear_pointer (&self->spool, stk_spool_free);
  g_clear_object (&self->launch);
  g_object_unref (self->fleet);
  g_object_unref (self->stop);
  g_strfreev (self->argv);
  g_free (self->name);
  g_free (self->parent);
  g_free (self->folder);
  g_free (self->failures);
  g_free (self->remark);

  G_OBJECT_CLASS (stk_recording_parent_class)->finalize (object);
}

static void
stk_recording_class_init (StkRecordingClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  changed_signal = g_signal_new ("changed", STK_TYPE_RECORDING, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  output_signal = g_signal_new ("output", STK_TYPE_RECORDING, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
stk_recording_init (StkRecording *self)
{
  self->stop = g_cancellable_new ();
}

static StkRecording *
new_recording (StkFleet *fleet, char *name, const StkRecordOptions *options)
{
  StkRecording *self = g_object_new (STK_TYPE_RECORDING, NULL);

  self->fleet = g_object_ref (fleet);
  self->name = name;
  self->options = *options;
  return self;
}

StkRecording *
stk_recording_new (StkFleet *fleet, StkTargets *targets, const StkRecordOptions *options)
{
  StkRecording *self;

  g_return_val_if_fail (STK_IS_FLEET (fleet) && options != NULL, NULL);
  g_return_val_if_fail (targets != NULL && targets->processes->len > 0, NULL);

  self = new_recording (fleet, g_strdup (targets->name), options);
  self->targets = stk_targets_ref (targets);
  self->progress = g_new0 (StkProgress, targets->processes->len);
  for (guint i = 0; i < targets->processes->len; i++)
    self->progress[i].process = targets->processes->pdata[i];
  return self;
}

StkRecording *
stk_recording_new_for_command (StkFleet *fleet, const char *const *argv, const char *folder,
                               gboolean capture_output, const StkRecordOptions *options)
{
  StkRecording *self;

  g_return_val_if_fail (argv[0] != NULL && stk_fleet_get_local (fleet) != NULL, NULL);

  self = new_recording (fleet, stk_command_dup_name (argv), options);
  self->argv = g_strdupv ((char **) argv);
  self->folder = folder != NULL ? g_strdup (folder) : g_get_current_dir ();
  self->capture_output = capture_output;
  return self;
}

static void
set_stage (StkRecording *self, StkStage stage)
{
  g_clear_handle_id (&self->progress_timer, g_source_remove);
  self->stage = MAX (self->stage, stage);
  if (self->stage == STK_STAGE_SAMPLING && self->sampling_began == 0)
    self->sampling_began = g_get_monotonic_time ();
  if (self->stage > STK_STAGE_SAMPLING && self->sampling_ended == 0)
    self->sampling_ended = g_get_monotonic_time ();
  g_signal_emit (self, changed_signal, 0);
}

static void
fail (GTask *task, GError *error)
{
  set_stage (g_task_get_source_object (task), STK_STAGE_DONE);
  g_task_return_error (task, error);
}

static void
saved_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  StkRecording *self = g_task_get_source_object (task);
  GError *error = NULL;
  char *folder = stk_capture_write_finish (result, &error);

  if (folder == NULL)
    {
      fail (task, error);
      return;
    }
  g_clear_pointer (&self->spool, stk_spool_free);
  g_clear_pointer (&self->unsaved, stk_capture_unref);
  set_stage (self, STK_STAGE_DONE);
  g_task_return_pointer (task, folder, g_free);
}

static char *
describe_gaps (const StkCapture *capture)
{
  g_autofree char *samplers = stk_failures_describe_missing_samplers (capture);
  g_autofree char *left_out = stk_recording_info_describe_left_out (capture->recording);

  if (samplers != NULL && left_out != NULL)
    return g_strjoin ("\n", samplers, left_out, NULL);
  return g_strdup (samplers != NULL ? samplers : left_out);
}

/* A job's workers come and go, also between the listing and the first sample. */
static void
excuse_ended_workers (StkCapture *capture)
{
  for (guint i = 0; i < capture->processes->len; i++)
    {
      StkRecordedProcess *process = stk_capture_process (capture, i);

      if (process->info->role == STK_ROLE_WORKER && process->outcome == STK_OUTCOME_GONE)
        stk_recorded_process_excuse_early_end (process);
    }
}

static void
sampling_over_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  StkRecording *self = g_task_get_source_object (task);
  GError *error = NULL;
  g_autoptr (StkCapture) capture = self->argv != NULL ? stk_command_follow_finish (result, &error)
                                                      : stk_session_close_finish (result, &error);

  if (capture != NULL && self->targets != NULL)
    {
      stk_recording_info_note_end (capture->recording, self->fleet, self->targets);
      if (stk_targets_may_grow (self->targets) && stk_record_check_any_read (capture, NULL))
        excuse_ended_workers (capture);
    }

  if (capture != NULL)
    {
      self->failures = stk_failures_describe (capture);
      self->remark = describe_gaps (capture);
    }

  /* What a lost host had sent is worth a report. */
  if (capture == NULL
      || (stk_spool_is_empty (self->spool) && !stk_record_check_any_read (capture, &error)))
    {
      fail (task, error);
      return;
    }
  self->unsaved = g_steal_pointer (&capture);
  set_stage (self, STK_STAGE_FINISHING);
  stk_capture_write_spooled_async (self->unsaved, self->spool, self->parent, saved_cb,
                                   g_steal_pointer (&task));
}

static void
progress_cb (gpointer data)
{
  StkRecording *self = data;

  self->progress_timer = 0;
  g_signal_emit (self, changed_signal, 0);
}

static void
stage_cb (StkStage stage, gpointer task)
{
  StkRecording *self = g_task_get_source_object (task);

  if (stage > self->stage)
    set_stage (self, stage);
  else if (self->progress_timer == 0)
    self->progress_timer = g_timeout_add_once (PROGRESS_DELAY_MS, progress_cb, self);
}

static void
output_cb (StkLaunch *launch, const char *text, StkRecording *self)
{
  g_signal_emit (self, output_signal, 0, text);
}

static void
launch_changed_cb (StkLaunch *launch, StkRecording *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  StkRecording *self = g_task_get_source_object (task);
  const char *const *argv = (const char *const *) self->argv;
  GError *error = NULL;

  if (stk_fleet_refresh_finish (self->fleet, result, &error))
    self->launch = stk_command_start (self->fleet, &self->options, argv, self->folder,
                                      self->capture_output, &error);
  if (self->launch == NULL)
    {
      fail (task, error);
      return;
    }
  g_signal_connect_object (self->launch, "output", G_CALLBACK (output_cb), self, 0);
  g_signal_connect_object (self->launch, "changed", G_CALLBACK (launch_changed_cb), self, 0);
  stk_command_follow_async (self->fleet, self->launch, &self->options, self->spool, argv,
                            self->stop, sampling_over_cb, g_steal_pointer (&task));
  set_stage (self, STK_STAGE_SAMPLING);
}

/* Takes `task` over. */
static void
sample_targets (StkRecording *self, GTask *task)
{
  g_autoptr (StkCapture) capture = stk_capture_new_for_recording (
      stk_recording_info_begin ("record", self->name, &self->options));
  StkSession *session = stk_session_new (self->fleet, capture, self->spool, &self->options, FALSE,
                                         self->stop, stage_cb, task);

  for (guint i = 0; i < self->targets->processes->len; i++)
    stk_session_add (session, self->progress[i].process, &self->progress[i]);
  stk_recording_info_note_hosts (capture->recording, self->fleet, self->targets);
  stk_newcomers_follow (session, self->fleet, self->targets, sampling_over_cb, task);
}

static gboolean
delay_over_cb (gpointer data)
{
  g_autoptr (GTask) task = data;
  StkRecording *self = g_task_get_source_object (task);
  GError *error = NULL;

  if (g_cancellable_set_error_if_cancelled (self->stop, &error))
    fail (task, error);
  else
    sample_targets (self, g_steal_pointer (&task));
  return G_SOURCE_REMOVE;
}

/* Takes `task` over. Stopping ends the wait too. */
static void
wait_for_delay (StkRecording *self, GTask *task)
{
  g_autoptr (GSource) timer = g_timeout_source_new ((guint) (self->options.delay * 1000));
  g_autoptr (GSource) stopped = g_cancellable_source_new (self->stop);

  g_source_set_dummy_callback (stopped);
  g_source_add_child_source (timer, stopped);
  g_source_set_callback (timer, delay_over_cb, task, NULL);
  g_source_attach (timer, NULL);
}

static void
checked_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  StkRecording *self = g_task_get_source_object (task);
  GError *error = NULL;

  if (!stk_destination_check_finish (result, &error)
      || g_cancellable_set_error_if_cancelled (self->stop, &error)
      || (self->targets != NULL
          && !stk_samplers_check_hosts (stk_samplers_choose_for_options (&self->options),
                                        self->fleet, self->targets->processes, &error)))
    fail (task, error);
  else if (self->targets != NULL)
    wait_for_delay (self, g_steal_pointer (&task));
  else
    stk_fleet_refresh_async (self->fleet, self->stop, listed_cb, g_steal_pointer (&task));
}

void
stk_recording_run_async (StkRecording *self, const char *parent, GAsyncReadyCallback callback,
                         gpointer user_data)
{
  g_return_if_fail (STK_IS_RECORDING (self) && self->parent == NULL && parent != NULL);

  self->parent = g_strdup (parent);
  self->spool = stk_spool_new (parent);
  stk_destination_check_async (parent, MAX (stk_recording_get_n_processes (self), 1), checked_cb,
                               g_task_new (self, NULL, callback, user_data));
}

char *
stk_recording_run_finish (StkRecording *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

void
stk_recording_stop (StkRecording *self)
{
  g_return_if_fail (STK_IS_RECORDING (self));

  g_cancellable_cancel (self->stop);
}

gboolean
stk_recording_is_unsaved (StkRecording *self)
{
  g_return_val_if_fail (STK_IS_RECORDING (self), FALSE);

  return self->stage == STK_STAGE_DONE && self->unsaved != NULL;
}

const char *
stk_recording_get_unfinished_folder (StkRecording *self)
{
  g_return_val_if_fail (STK_IS_RECORDING (self), NULL);

  return stk_recording_is_unsaved (self) ? stk_spool_get_folder (self->spool) : NULL;
}

void
stk_recording_save_async (StkRecording *self, const char *parent, GAsyncReadyCallback callback,
                          gpointer user_data)
{
  g_return_if_fail (stk_recording_is_unsaved (self));

  stk_capture_write_spooled_async (self->unsaved, self->spool, parent, saved_cb,
                                   g_task_new (self, NULL, callback, user_data));
}

char *
stk_recording_save_finish (StkRecording *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

const char *
stk_recording_get_name (StkRecording *self)
{
  g_return_val_if_fail (STK_IS_RECORDING (self), NULL);

  return self->name;
}

const StkRecordOptions *
stk_recording_get_options (StkRecording *self)
{
  g_return_val_if_fail (STK_IS_RECORDING (self), NULL);

  return &self->options;
}

StkStage
stk_recording_get_stage (StkRecording *self)
{
  g_return_val_if_fail (STK_IS_RECORDING (self), STK_STAGE_DONE);

  return self->stage;
}

double
stk_recording_get_elapsed (StkRecording *self)
{
  g_return_val_if_fail (STK_IS_RECORDING (self), 0);

  gint64 end = self->sampling_ended != 0 ? self->sampling_ended : g_get_monotonic_time ();

  return self->sampling_began != 0 ? (double) (end - self->sampling_began) / G_USEC_PER_SEC : 0;
}

double
stk_recording_get_fraction (StkRecording *self)
{
  g_return_val_if_fail (STK_IS_RECORDING (self), 0);

  if (self->options.duration <= 0)
    return -1;
  return MIN (stk_recording_get_elapsed (self) / self->options.duration, 1);
}

guint
stk_recording_get_n_processes (StkRecording *self)
{
  g_return_val_if_fail (STK_IS_RECORDING (self), 0);

  return self->targets != NULL ? self->targets->processes->len : 0;
}

const StkProgress *
stk_recording_get_progress (StkRecording *self, guint index)
{
  g_return_val_if_fail (index < stk_recording_get_n_processes (self), NULL);

  return &self->progress[index];
}

char *
stk_recording_dup_failures (StkRecording *self)
{
  g_return_val_if_fail (STK_IS_RECORDING (self), NULL);

  return g_strdup (self->failures);
}

const char *
stk_recording_get_remark (StkRecording *self)
{
  g_return_val_if_fail (STK_IS_RECORDING (self), NULL);

  return self->remark;
}

char *
stk_recording_dup_command_end (StkRecording *self)
{
  g_return_val_if_fail (STK_IS_RECORDING (self), NULL);

  if (self->launch == NULL || stk_launch_get_state (self->launch)->pid == 0)
    return NULL;
  return stk_command_describe_end (self->launch);
}

gboolean
stk_recording_command_runs (StkRecording *self)
{
  const StkLaunchState *state;

  g_return_val_if_fail (STK_IS_RECORDING (self), FALSE);

  state = self->launch != NULL ? stk_launch_get_state (self->launch) : NULL;
  return state != NULL && state->pid != 0 && state->wait_status < 0 && !state->out_of_touch;
}

int
stk_recording_get_command_status (StkRecording *self)
{
  g_return_val_if_fail (STK_IS_RECORDING (self), -1);

  int status = self->launch != NULL ? stk_launch_get_state (self->launch)->wait_status : -1;

  if (status < 0)
    return -1;
  return WIFSIGNALED (status) ? 128 + WTERMSIG (status) : WEXITSTATUS (status);
}

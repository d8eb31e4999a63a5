#include "capture/recording.h"

#include "capture/attempt.h"

#include "capture/command.h"
#include "capture/describe.h"
#include "capture/failures.h"
#include "capture/sampler.h"
#include "capture/save.h"
#include "process/command.h"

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
  gboolean capture;
  StkLaunch *launch;

  StkDraft *unsaved;
  char *failures;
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
  g_clear_pointer (&self->unsaved, stk_draft_unref);
  g_clear_object (&self->launch);
  g_object_unref (self->fleet);
  g_object_unref (self->stop);
  g_strfreev (self->argv);
  g_free (self->name);
  g_free (self->parent);
  g_free (self->folder);
  g_free (self->failures);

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

  g_return_val_if_fail (targets->processes->len > 0, NULL);

  self = new_recording (fleet, g_strdup (targets->name), options);
  self->targets = stk_targets_ref (targets);
  self->progress = g_new0 (StkProgress, targets->processes->len);
  for (guint i = 0; i < targets->processes->len; i++)
    self->progress[i].process = targets->processes->pdata[i];
  return self;
}

StkRecording *
stk_recording_new_for_command (StkFleet *fleet, const char *const *argv, const char *folder,
                               gboolean capture, const StkRecordOptions *options)
{
  StkRecording *self;

  g_return_val_if_fail (argv[0] != NULL && stk_fleet_get_local (fleet) != NULL, NULL);

  self = new_recording (fleet, stk_command_dup_name (argv), options);
  self->argv = g_strdupv ((char **) argv);
  self->folder = folder != NULL ? g_strdup (folder) : g_get_current_dir ();
  self->capture = capture;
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
  char *folder = stk_save_finish (result, &error);

  if (folder == NULL)
    {
      fail (task, error);
      return;
    }
  g_clear_pointer (&self->unsaved, stk_draft_unref);
  set_stage (self, STK_STAGE_DONE);
  g_task_return_pointer (task, folder, g_free);
}

static gboolean
review (StkRecording *self, const StkDraft *draft, GError **error)
{
  g_autoptr (GPtrArray) processes = g_ptr_array_new ();

  for (guint i = 0; i < draft->processes->len; i++)
    g_ptr_array_add (processes, ((StkDraftProcess *) draft->processes->pdata[i])->facts);
  self->failures = stk_failures_describe (draft->recording, processes);

  return stk_failures_check (draft->recording, processes, error);
}

static void
sampled_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  StkRecording *self = g_task_get_source_object (task);
  GError *error = NULL;
  g_autoptr (StkDraft) draft = self->argv != NULL ? stk_command_follow_finish (result, &error)
                                                  : stk_sampler_close_finish (result, &error);

  if (draft != NULL && self->targets != NULL)
    stk_describe_end (draft->recording, self->fleet, self->targets);

  if (draft == NULL || !review (self, draft, &error))
    {
      fail (task, error);
      return;
    }
  self->unsaved = g_steal_pointer (&draft);
  set_stage (self, STK_STAGE_FINISHING);
  stk_save_async (self->unsaved, self->parent, saved_cb, g_steal_pointer (&task));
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
    self->launch = stk_command_start (self->fleet, argv, self->folder, self->capture, &error);
  if (self->launch == NULL)
    {
      fail (task, error);
      return;
    }
  g_signal_connect_object (self->launch, "output", G_CALLBACK (output_cb), self, 0);
  g_signal_connect_object (self->launch, "changed", G_CALLBACK (launch_changed_cb), self, 0);
  stk_command_follow_async (self->fleet, self->launch, &self->options, argv, self->stop, sampled_cb,
                            g_steal_pointer (&task));
  set_stage (self, STK_STAGE_SAMPLING);
}

/* Takes `task` over. */
static void
sample_targets (StkRecording *self, GTask *task)
{
  g_autoptr (StkDraft)
      draft = stk_draft_new (stk_describe_recording ("record", self->name, &self->options));
  StkSampler *sampler = stk_sampler_new (self->fleet, draft, &self->options, FALSE, self->stop,
                                         stage_cb, task);

  for (guint i = 0; i < self->targets->processes->len; i++)
    stk_sampler_add (sampler, self->progress[i].process, &self->progress[i]);
  stk_sampler_close_async (sampler, sampled_cb, task);
}

static void
checked_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  StkRecording *self = g_task_get_source_object (task);
  GError *error = NULL;

  if (!stk_save_check_finish (result, &error)
      || g_cancellable_set_error_if_cancelled (self->stop, &error)
      || (self->targets != NULL
          && !stk_attempt_check_py_spy (self->fleet, self->targets->processes, &error)))
    fail (task, error);
  else if (self->targets != NULL)
    sample_targets (self, g_steal_pointer (&task));
  else
    stk_fleet_refresh_async (self->fleet, self->stop, listed_cb, g_steal_pointer (&task));
}

void
stk_recording_run_async (StkRecording *self, const char *parent, GAsyncReadyCallback callback,
                         gpointer user_data)
{
  g_return_if_fail (self->parent == NULL);

  self->parent = g_strdup (parent);
  stk_save_check_async (parent, MAX (stk_recording_get_n_processes (self), 1), checked_cb,
                        g_task_new (self, NULL, callback, user_data));
}

char *
stk_recording_run_finish (StkRecording *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
stk_recording_stop (StkRecording *self)
{
  g_cancellable_cancel (self->stop);
}

gboolean
stk_recording_is_unsaved (StkRecording *self)
{
  return self->stage == STK_STAGE_DONE && self->unsaved != NULL;
}

void
stk_recording_save_async (StkRecording *self, const char *parent, GAsyncReadyCallback callback,
                          gpointer user_data)
{
  g_return_if_fail (stk_recording_is_unsaved (self));

  stk_save_async (self->unsaved, parent, saved_cb, g_task_new (self, NULL, callback, user_data));
}

char *
stk_recording_save_finish (StkRecording *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

const char *
stk_recording_get_name (StkRecording *self)
{
  return self->name;
}

const StkRecordOptions *
stk_recording_get_options (StkRecording *self)
{
  return &self->options;
}

StkStage
stk_recording_get_stage (StkRecording *self)
{
  return self->stage;
}

double
stk_recording_get_elapsed (StkRecording *self)
{
  gint64 end = self->sampling_ended != 0 ? self->sampling_ended : g_get_monotonic_time ();

  return self->sampling_began != 0 ? (double) (end - self->sampling_began) / G_USEC_PER_SEC : 0;
}

double
stk_recording_get_fraction (StkRecording *self)
{
  if (self->options.duration <= 0)
    return -1;
  return MIN (stk_recording_get_elapsed (self) / self->options.duration, 1);
}

guint
stk_recording_get_n_processes (StkRecording *self)
{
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
  return g_strdup (self->failures);
}

char *
stk_recording_dup_command_end (StkRecording *self)
{
  if (self->launch == NULL || stk_launch_get_state (self->launch)->pid == 0)
    return NULL;
  return stk_command_describe_end (self->launch);
}

int
stk_recording_get_command_status (StkRecording *self)
{
  int status = self->launch != NULL ? stk_launch_get_state (self->launch)->wait_status : -1;

  if (status < 0)
    return -1;
  return WIFSIGNALED (status) ? 128 + WTERMSIG (status) : WEXITSTATUS (status);
}

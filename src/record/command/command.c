#include "record/command/command.h"

#include "base/text.h"
#include "process/command.h"
#include "record/bookkeeping.h"
#include "record/command/subprocess-sampler.h"
#include "record/session.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/wait.h>

/* New processes are found by listing, with pauses that keep it to a twentieth of the time. */
#define SHORTEST_PAUSE_MS 25
#define LONGEST_PAUSE_MS 200
#define PAUSE_PER_LISTING 20
/* After Ctrl-C the command usually ends too, a moment later. */
#define EXIT_GRACE_MS 1000

/* A command while it is recorded. */
typedef struct
{
  StkLaunch *launch;
  StkFleet *fleet; /* the command's own */
  StkRecordOptions options;
  StkCapture *capture;
  StkSession *session;
  StkSubprocessSampler *subprocess_sampler; /* NULL until there is a process that needs it */
  gboolean needs_subprocess_sampler;
  GHashTable *members; /* StkProcess -> StkRecordedProcess */
  GCancellable *stop;
  GSource *stop_source;
  gint64 listing_began;
  guint duration_timer;
  guint grace_timer;
  guint listing_timer;
} Command;

static void
command_free (gpointer data)
{
  Command *self = data;

  g_hash_table_unref (self->members);
  g_object_unref (self->fleet);
  g_object_unref (self->launch);
  g_object_unref (self->stop);
  stk_capture_unref (self->capture);
  g_source_unref (self->stop_source);
  g_free (self);
}

static void
set_not_started (GError **error, const char *program, const char *cause)
{
  g_autofree char *printable = stk_text_printable (program);
  g_autofree char *printable_cause = stk_text_printable (cause);

  g_set_error (error, STK_RECORD_ERROR, STK_RECORD_ERROR_NOT_STARTED,
               _ ("“%s” could not be started: %s. Check the command and its folder."), printable,
               printable_cause);
}

/* A command's agent is its ancestor and runs as the user, which only scopes 0 and 1 let attach. */
static gboolean
check_yama (const StkHostInfo *info, GError **error)
{
  if (info->yama_scope >= 3)
    g_set_error_literal (error, STK_RECORD_ERROR, STK_RECORD_ERROR_NOT_PERMITTED,
                         stk_permission_explain (STK_PERMISSION_YAMA_NEVER));
  else if (info->yama_scope == 2 && !info->capable)
    g_set_error (error, STK_RECORD_ERROR, STK_RECORD_ERROR_NOT_PERMITTED,
                 /* Translators: %s is a sentence on why the process may not be read. */
                 _ ("%s Start the command yourself, then unlock and record it."),
                 stk_permission_explain (STK_PERMISSION_YAMA_ADMIN));
  else
    return TRUE;
  return FALSE;
}

StkLaunch *
stk_command_start (StkFleet *fleet, const StkRecordOptions *options, const char *const *argv,
                   const char *folder, gboolean capture_output, GError **error)
{
  g_return_val_if_fail (STK_IS_FLEET (fleet) && options != NULL && argv != NULL && argv[0] != NULL,
                        NULL);

  StkSamplerPair samplers = stk_samplers_choose_for_options (options);
  StkHost *host = stk_fleet_get_local (fleet);
  g_autoptr (GError) cause = NULL;
  StkLaunch *launch;

  if (stk_host_get_error (host) != NULL)
    {
      g_propagate_error (error, g_error_copy (stk_host_get_error (host)));
      return NULL;
    }
  if (samplers.fallback != NULL
      && !stk_host_check_program (host, samplers.preferred->program, NULL))
    samplers.preferred = samplers.fallback;
  if (!stk_host_check_program (host, samplers.preferred->program, error)
      || !check_yama (stk_host_get_info (host), error))
    return NULL;
  launch = stk_launch_new (stk_host_get_info (host), argv, folder, capture_output, &cause);
  if (launch == NULL)
    set_not_started (error, argv[0], cause->message);
  return launch;
}

static void
take_in (Command *self, StkProcess *process)
{
  StkRecordedProcess *member = g_hash_table_lookup (self->members, process);

  if (member != NULL)
    {
      stk_process_update_role (member->info, process);
      return;
    }

  member = stk_session_add (self->session, process, NULL);
  if (member == NULL)
    return;
  g_hash_table_insert (self->members, stk_process_ref (process), member);
  if (self->needs_subprocess_sampler && self->subprocess_sampler == NULL)
    self->subprocess_sampler = stk_subprocess_sampler_new (
        self->fleet, stk_launch_get_state (self->launch)->pid, &self->options, self->stop);
  if (self->subprocess_sampler != NULL)
    stk_subprocess_sampler_add (self->subprocess_sampler, member);
}

static void list_cb (gpointer task);

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  Command *self = g_task_get_task_data (task);
  GPtrArray *jobs = stk_fleet_get_jobs (self->fleet);
  gint64 took_ms = (g_get_monotonic_time () - self->listing_began) / 1000;

  if (!stk_fleet_refresh_finish (self->fleet, result, NULL)
      || g_cancellable_is_cancelled (self->stop))
    return;
  for (guint i = 0; stk_launch_get_state (self->launch)->pid != 0 && i < jobs->len; i++)
    {
      const StkJob *job = jobs->pdata[i];

      for (guint j = 0; j < job->processes->len; j++)
        take_in (self, job->processes->pdata[j]);
    }
  self->listing_timer = g_timeout_add_once (
      CLAMP (took_ms * PAUSE_PER_LISTING, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS), list_cb, task);
}

static void
list_cb (gpointer task)
{
  Command *self = g_task_get_task_data (task);

  self->listing_timer = 0;
  self->listing_began = g_get_monotonic_time ();
  stk_fleet_refresh_async (self->fleet, self->stop, listed_cb, g_object_ref (task));
}

/* Stands for a command in which no Python process was seen. */
static void
add_command_itself (Command *self, int pid)
{
  const char *host = stk_host_get_name (stk_fleet_get_local (self->fleet));
  StkRecordedProcess *process = stk_recorded_process_new (stk_process_new (host, pid));

  process->outcome = stk_command_is_interpreter (self->capture->recording->command[0])
                         ? STK_OUTCOME_NO_SAMPLES
                         : STK_OUTCOME_NO_PYTHON_CHILD;
  stk_capture_add_process (self->capture, process, NULL);
}

/* Takes `task` over. */
static void
finish (GTask *owned)
{
  g_autoptr (GTask) task = owned;
  Command *self = g_task_get_task_data (task);
  const StkLaunchState *state = stk_launch_get_state (self->launch);
  StkRecordingInfo *recording = self->capture->recording;
  GError *error = NULL;

  g_signal_handlers_disconnect_by_data (self->launch, task);
  g_clear_handle_id (&self->grace_timer, g_source_remove);
  if (state->pid == 0)
    {
      set_not_started (&error, recording->command[0],
                       g_strerror (state->failure != 0 ? state->failure : ECHILD));
      g_task_return_error (task, error);
      return;
    }

  for (guint i = 0; i < self->capture->processes->len; i++)
    stk_recorded_process_excuse_early_end (stk_capture_process (self->capture, i));
  if (self->capture->processes->len == 0)
    add_command_itself (self, state->pid);
  stk_recording_info_note_host (recording, stk_fleet_get_local (self->fleet));
  stk_recording_info_note_command (recording, state->wait_status);
  g_task_return_pointer (task, stk_capture_ref (self->capture), (GDestroyNotify) stk_capture_unref);
}

static gboolean
is_over (const Command *self)
{
  const StkLaunchState *state = stk_launch_get_state (self->launch);

  return state->wait_status >= 0 || state->out_of_touch;
}

static void
grace_over_cb (gpointer task)
{
  ((Command *) g_task_get_task_data (task))->grace_timer = 0;
  finish (task);
}

/* Called for the session, and once more for the subprocess sampler if there is one. */
static void
sampler_closed_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  Command *self = g_task_get_task_data (task);

  if (self->subprocess_sampler != NULL)
    stk_subprocess_sampler_close_async (g_steal_pointer (&self->subprocess_sampler),
                                        sampler_closed_cb, task);
  else if (is_over (self))
    finish (task);
  else
    self->grace_timer = g_timeout_add_once (EXIT_GRACE_MS, grace_over_cb, task);
}

static void
stop_sampling (GTask *task)
{
  Command *self = g_task_get_task_data (task);

  if (self->session == NULL)
    return;
  self->capture->recording->ended = g_date_time_new_now_local ();
  g_source_destroy (self->stop_source);
  g_clear_handle_id (&self->duration_timer, g_source_remove);
  g_clear_handle_id (&self->listing_timer, g_source_remove);
  g_cancellable_cancel (self->stop);
  stk_session_close_async (g_steal_pointer (&self->session), sampler_closed_cb, task);
}

static gboolean
stop_cb (GCancellable *stop, gpointer task)
{
  stop_sampling (task);
  return G_SOURCE_REMOVE;
}

static void
duration_over_cb (gpointer task)
{
  ((Command *) g_task_get_task_data (task))->duration_timer = 0;
  stop_sampling (task);
}

static void
launch_changed_cb (StkLaunch *launch, GTask *task)
{
  Command *self = g_task_get_task_data (task);

  if (is_over (self) && self->grace_timer != 0)
    finish (task);
  else if (is_over (self))
    stop_sampling (task);
}

static void
begin_cb (gpointer task)
{
  stk_session_begin (((Command *) g_task_get_task_data (task))->session);
  list_cb (task);
}

void
stk_command_follow_async (StkFleet *fleet, StkLaunch *launch, const StkRecordOptions *options,
                          StkSpool *spool, const char *const *argv, GCancellable *stop,
                          GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (STK_IS_FLEET (fleet) && STK_IS_LAUNCH (launch) && options != NULL
                    && argv != NULL);

  GTask *task = g_task_new (NULL, NULL, callback, user_data);
  const StkHostInfo *info = stk_host_get_info (stk_fleet_get_local (fleet));
  g_autofree char *name = stk_command_dup_name (argv);
  Command *self = g_new0 (Command, 1);

  self->launch = g_object_ref (launch);
  self->fleet = stk_launch_take_fleet (launch);
  self->options = *options;
  self->options.duration = 0;
  self->capture = stk_capture_new_for_recording (
      stk_recording_info_begin ("command", name, options));
  self->capture->recording->command = g_strdupv ((char **) argv);
  self->needs_subprocess_sampler = info->yama_scope == 1 && !info->capable
                                   && options->samplers != STK_SAMPLERS_PROBE;
  self->members = stk_process_table_new ();
  self->stop = g_cancellable_new ();
  self->session = stk_session_new (self->fleet, self->capture, spool, &self->options,
                                   self->needs_subprocess_sampler, self->stop, NULL, NULL);
  g_task_set_task_data (task, self, command_free);

  g_signal_connect (launch, "changed", G_CALLBACK (launch_changed_cb), task);
  self->stop_source = g_cancellable_source_new (stop);
  g_source_set_callback (self->stop_source, G_SOURCE_FUNC (stop_cb), task, NULL);
  g_source_attach (self->stop_source, NULL);
  if (options->duration > 0)
    self->duration_timer = g_timeout_add_once (
        (guint) ((options->delay + options->duration) * 1000), duration_over_cb, task);
  self->listing_timer = g_timeout_add_once ((guint) (options->delay * 1000), begin_cb, task);
}

StkCapture *
stk_command_follow_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_TASK (result), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

char *
stk_command_describe_end (StkLaunch *launch)
{
  g_return_val_if_fail (STK_IS_LAUNCH (launch), NULL);

  int status = stk_launch_get_state (launch)->wait_status;

  if (status < 0)
    return g_strdup (_ ("The command is still running."));
  if (WIFSIGNALED (status))
    return g_strdup_printf (_ ("The command was ended by signal %d (%s)."), WTERMSIG (status),
                            g_strsignal (WTERMSIG (status)));
  return g_strdup_printf (_ ("The command ended with exit status %d."), WEXITSTATUS (status));
}

#include "capture/command.h"

#include "base/text.h"
#include "capture/describe.h"
#include "capture/rate.h"
#include "process/command.h"

#include <glib/gi18n.h>
#include <sys/wait.h>

/* py-spy names only the pids, so listings on the side tell their ranks and commands. */
#define FIRST_LISTING_MS 100
#define LAST_LISTING_MS 2000

/* After Ctrl-C the command usually ends too, a moment later. */
#define EXIT_GRACE_MS 1000

typedef struct
{
  StkFleet *fleet;
  StkLaunch *launch;
  StkRecordOptions options;
  StkDraft *draft;
  StkAttempt *attempt;
  GHashTable *seen; /* pid -> StkProcess */
  GSource *stop_source;
  guint duration_timer;
  guint grace_timer;
  guint listing_timer;
  guint listing_interval;
  gboolean stopped;
} Follower;

static void
follower_free (gpointer data)
{
  Follower *self = data;

  g_object_unref (self->fleet);
  g_object_unref (self->launch);
  stk_draft_unref (self->draft);
  g_clear_pointer (&self->attempt, stk_attempt_free);
  g_hash_table_unref (self->seen);
  g_source_unref (self->stop_source);
  g_free (self);
}

static StkRecordOptions
with_rate (const StkRecordOptions *options)
{
  StkRecordOptions complete = *options;

  complete.rate = stk_rate_choose (options, NULL, 0);
  return complete;
}

static void
set_not_started (GError **error, const char *program, const char *cause)
{
  g_autofree char *printable = stk_text_printable (program);
  g_autofree char *printable_cause = stk_text_printable (cause);

  g_set_error (error, STK_CAPTURE_ERROR, STK_CAPTURE_ERROR_NOT_STARTED,
               _ ("“%s” could not be started: %s. Check the command and its folder."), printable,
               printable_cause);
}

/* A command's py-spy is its ancestor and runs as the user, which only scopes 0 and 1 let attach. */
static gboolean
check_yama (const StkHostInfo *info, GError **error)
{
  if (info->yama_scope >= 3)
    g_set_error_literal (error, STK_CAPTURE_ERROR, STK_CAPTURE_ERROR_NOT_PERMITTED,
                         stk_permission_explain (STK_PERMISSION_YAMA_NEVER));
  else if (info->yama_scope == 2 && !info->capable)
    g_set_error (error, STK_CAPTURE_ERROR, STK_CAPTURE_ERROR_NOT_PERMITTED,
                 /* Translators: %s is a sentence on why the process may not be read. */
                 _ ("%s Start the command yourself, then unlock and record it."),
                 stk_permission_explain (STK_PERMISSION_YAMA_ADMIN));
  else
    return TRUE;
  return FALSE;
}

StkLaunch *
stk_command_start (StkFleet *fleet, const StkRecordOptions *options, const char *const *argv,
                   const char *folder, gboolean capture, GError **error)
{
  StkHost *host = stk_fleet_get_local (fleet);
  StkRecordOptions complete = with_rate (options);
  g_autoptr (GError) cause = NULL;
  StkLaunch *launch;

  if (stk_host_get_error (host) != NULL)
    {
      g_propagate_error (error, g_error_copy (stk_host_get_error (host)));
      return NULL;
    }
  if (!stk_host_check_py_spy (host, error) || !check_yama (stk_host_get_info (host), error))
    return NULL;
  launch = stk_launch_new (stk_host_get_info (host)->py_spy, &complete, argv, folder, capture,
                           &cause);
  if (launch == NULL)
    set_not_started (error, argv[0], cause->message);
  return launch;
}

static void
jobs_changed_cb (StkFleet *fleet, GTask *task)
{
  Follower *self = g_task_get_task_data (task);
  const char *local = stk_host_get_name (stk_fleet_get_local (fleet));
  GPtrArray *jobs = stk_fleet_get_jobs (fleet);

  for (guint i = 0; i < jobs->len; i++)
    {
      const StkJob *job = jobs->pdata[i];

      for (guint j = 0; j < job->processes->len; j++)
        {
          StkProcess *process = job->processes->pdata[j];

          if (g_str_equal (process->host, local))
            g_hash_table_insert (self->seen, GINT_TO_POINTER (process->pid),
                                 stk_process_ref (process));
        }
    }
}

static void
list_cb (gpointer data)
{
  Follower *self = data;

  stk_fleet_refresh_async (self->fleet, NULL, NULL, NULL);
  self->listing_interval = MIN (2 * self->listing_interval, LAST_LISTING_MS);
  self->listing_timer = g_timeout_add_once (self->listing_interval, list_cb, self);
}

static StkDraftProcess *
add_process (Follower *self, int pid)
{
  const StkProcess *process = g_hash_table_lookup (self->seen, GINT_TO_POINTER (pid));
  StkFacts *facts = process != NULL ? stk_describe_process (process) : stk_facts_new (pid);

  if (process == NULL)
    facts->host = g_strdup (stk_host_get_name (stk_fleet_get_local (self->fleet)));
  facts->mode = self->options.mode;
  facts->rate = self->options.rate;
  stk_describe_outcome (facts, STK_OUTCOME_OK, NULL);
  return stk_draft_add_process (self->draft, facts);
}

/* A command is meant to end, and a brief one may do so before py-spy has attached. Of a Python that
 * it cannot read, py-spy says only that it found none. */
static void
refine_outcome (Follower *self, const StkLaunchState *state)
{
  StkOutcome *outcome = &self->attempt->verdict.outcome;
  const StkProcess *command = g_hash_table_lookup (self->seen, GINT_TO_POINTER (state->pid));
  gboolean ran_python = state->python_pid != 0
                        || stk_command_is_interpreter (self->draft->recording->command[0]);

  if (*outcome == STK_OUTCOME_EXITED)
    *outcome = STK_OUTCOME_OK;
  else if (ran_python && state->wait_status >= 0
           && (*outcome == STK_OUTCOME_GONE || *outcome == STK_OUTCOME_NO_PYTHON_CHILD
               || *outcome == STK_OUTCOME_STOPPED_TOO_SOON))
    *outcome = STK_OUTCOME_NO_SAMPLES;
  else if (*outcome == STK_OUTCOME_NO_PYTHON_CHILD && command != NULL)
    stk_attempt_blame_version (self->attempt, stk_fleet_get_local (self->fleet), command);
}

static void
read_in_thread (GTask *task, gpointer source, gpointer attempt, GCancellable *cancellable)
{
  g_task_return_pointer (task, stk_attempt_read_record (attempt),
                         (GDestroyNotify) stk_profile_unref);
}

static void
record_read_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  g_autoptr (StkProfile) profile = g_task_propagate_pointer (G_TASK (result), NULL);
  Follower *self = g_task_get_task_data (task);
  const StkLaunchState *state = stk_launch_get_state (self->launch);
  int first_pid = state->python_pid != 0 ? state->python_pid : state->pid;
  StkDraftProcess *first = add_process (self, first_pid);

  refine_outcome (self, state);
  stk_describe_attempt (first->facts, self->attempt);
  first->facts->offset = state->python_after;
  if (self->attempt->verdict.outcome == STK_OUTCOME_OK)
    first->record = g_bytes_ref (self->attempt->run->data);
  for (guint i = 0; profile != NULL && i < profile->processes->len; i++)
    {
      int pid = stk_profile_process (profile, i)->pid;

      if (pid > 0 && pid != first_pid)
        add_process (self, pid);
    }
  g_task_return_pointer (task, stk_draft_ref (self->draft), (GDestroyNotify) stk_draft_unref);
}

static void
describe_end (Follower *self, int wait_status)
{
  StkRecordingFacts *recording = self->draft->recording;

  recording->ended = g_date_time_new_now_local ();
  stk_describe_host (recording, stk_fleet_get_local (self->fleet));
  recording->still_running = wait_status < 0;
  if (wait_status >= 0 && WIFEXITED (wait_status))
    recording->exit_status = WEXITSTATUS (wait_status);
  else if (wait_status >= 0)
    recording->exit_signal = WTERMSIG (wait_status);
}

/* Takes `task` over. */
static void
finish (GTask *task)
{
  Follower *self = g_task_get_task_data (task);
  const StkLaunchState *state = stk_launch_get_state (self->launch);
  g_autoptr (GTask) reading = NULL;
  GError *error = NULL;

  g_signal_handlers_disconnect_by_data (self->launch, task);
  g_signal_handlers_disconnect_by_data (self->fleet, task);
  g_source_destroy (self->stop_source);
  g_clear_handle_id (&self->duration_timer, g_source_remove);
  g_clear_handle_id (&self->grace_timer, g_source_remove);
  g_clear_handle_id (&self->listing_timer, g_source_remove);

  if (state->pid == 0)
    {
      set_not_started (&error, self->draft->recording->command[0],
                       g_strerror (state->failure != 0 ? state->failure : ECHILD));
      g_task_return_error (task, error);
      g_object_unref (task);
      return;
    }

  describe_end (self, state->wait_status);

  reading = g_task_new (NULL, NULL, record_read_cb, task);
  g_task_set_task_data (reading, self->attempt, NULL);
  g_task_run_in_thread (reading, read_in_thread);
}

static void
grace_over_cb (gpointer task)
{
  ((Follower *) g_task_get_task_data (task))->grace_timer = 0;
  finish (task);
}

static void
advance (GTask *task)
{
  Follower *self = g_task_get_task_data (task);
  const StkLaunchState *state = stk_launch_get_state (self->launch);
  gboolean over = state->wait_status >= 0 || state->out_of_touch;

  if (!state->py_spy_ended)
    return;
  if (self->attempt == NULL)
    self->attempt = stk_attempt_new (stk_launch_collect (self->launch),
                                     self->options.mode != STK_MODE_WALL);

  /* A failure is told now, not when a long command ends. */
  if (over)
    finish (task);
  else if (self->grace_timer == 0
           && (self->stopped || !stk_outcome_was_read (self->attempt->verdict.outcome)))
    self->grace_timer = g_timeout_add_once (EXIT_GRACE_MS, grace_over_cb, task);
}

static void
stop_sampling (GTask *task)
{
  Follower *self = g_task_get_task_data (task);

  self->stopped = TRUE;
  stk_launch_stop_sampling (self->launch);
  advance (task);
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
  ((Follower *) g_task_get_task_data (task))->duration_timer = 0;
  stop_sampling (task);
}

static void
launch_changed_cb (StkLaunch *launch, GTask *task)
{
  /* py-spy would go on with children that the command has left behind. */
  if (stk_launch_get_state (launch)->wait_status >= 0)
    stop_sampling (task);
  else
    advance (task);
}

void
stk_command_follow_async (StkFleet *fleet, StkLaunch *launch, const StkRecordOptions *options,
                          const char *const *argv, GCancellable *stop, GAsyncReadyCallback callback,
                          gpointer user_data)
{
  GTask *task = g_task_new (NULL, NULL, callback, user_data);
  g_autofree char *name = stk_command_dup_name (argv);
  Follower *self = g_new0 (Follower, 1);

  self->fleet = g_object_ref (fleet);
  self->launch = g_object_ref (launch);
  self->options = with_rate (options);
  self->draft = stk_draft_new (stk_describe_recording ("command", name, options));
  self->draft->recording->command = g_strdupv ((char **) argv);
  self->seen = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) stk_process_unref);
  g_task_set_task_data (task, self, follower_free);

  g_signal_connect (launch, "changed", G_CALLBACK (launch_changed_cb), task);
  g_signal_connect (fleet, "jobs-changed", G_CALLBACK (jobs_changed_cb), task);
  self->stop_source = g_cancellable_source_new (stop);
  g_source_set_callback (self->stop_source, G_SOURCE_FUNC (stop_cb), task, NULL);
  g_source_attach (self->stop_source, NULL);
  self->listing_interval = FIRST_LISTING_MS;
  self->listing_timer = g_timeout_add_once (self->listing_interval, list_cb, self);
  if (options->duration > 0)
    self->duration_timer = g_timeout_add_once ((guint) (options->duration * 1000), duration_over_cb,
                                               task);
}

StkDraft *
stk_command_follow_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

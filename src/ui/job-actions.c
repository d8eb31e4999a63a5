#include "config.h"

#include "ui/job-actions.h"

#include "record/demo.h"
#include "record/same-job.h"
#include "ui/compat.h"
#include "ui/dialogs/command.h"
#include "ui/dialogs/hosts.h"
#include "ui/dialogs/permission.h"
#include "ui/dialogs/preferences.h"
#include "ui/explorer/report-page.h"
#include "ui/jobs/fleet-summary.h"
#include "ui/jobs/page.h"
#include "ui/settings.h"
#include "ui/stacks/dump-page.h"
#include "ui/stacks/live-page.h"

#include <glib/gi18n.h>

#define DEMO_POLL_MS 250

/* Dialogs call back with their window, which holds the actions under this key. */
#define WINDOW_KEY "stk-job-actions"

struct StkJobActions
{
  GtkWindow *window;
  StkPageStack *pages;
  StkFleet *fleet;
  StkJobsPage *jobs;
  StkRecordingPage *recording; /* the latest; weak */
  StkReport *earlier;          /* what is being recorded again */
  GCancellable *finding;       /* its job */
  StkDemo *demo;
  guint demo_timer;
};

StkRecordingPage *
stk_job_actions_get_busy_page (StkJobActions *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (self->recording == NULL || gtk_widget_get_root (GTK_WIDGET (self->recording)) == NULL
      || !stk_recording_page_is_busy (self->recording))
    return NULL;
  return self->recording;
}

static void
toast (StkJobActions *self, const char *text)
{
  gtk_widget_activate_action (GTK_WIDGET (self->window), "win.toast", "s", text);
}

static void
show_recording (StkJobActions *self, StkRecording *recording, GFile *baseline)
{
  if (stk_job_actions_get_busy_page (self) != NULL)
    {
      toast (self, _ ("Another recording is not finished"));
      return;
    }
  g_set_weak_pointer (&self->recording,
                      STK_RECORDING_PAGE (stk_recording_page_new (recording, baseline)));
  stk_page_stack_push (self->pages, GTK_WIDGET (self->recording));
}

static void
record (GtkWindow *window, StkTargets *targets)
{
  StkJobActions *self = g_object_get_data (G_OBJECT (window), WINDOW_KEY);
  StkRecordOptions options = stk_settings_get_record_options ();
  g_autoptr (StkRecording) recording = stk_recording_new (self->fleet, targets, &options);

  show_recording (self, recording, NULL);
}

static void
record_command (GtkWindow *window, const char *const *argv, const char *folder)
{
  StkJobActions *self = g_object_get_data (G_OBJECT (window), WINDOW_KEY);
  StkRecordOptions options = stk_settings_get_record_options ();
  g_autoptr (StkRecording)
      recording = stk_recording_new_for_command (self->fleet, argv, folder, TRUE, &options);

  show_recording (self, recording, NULL);
}

/* Two recordings can be compared only if they count the same thing. */
static StkRecordOptions
get_options_again (StkJobActions *self)
{
  StkRecordOptions options = stk_settings_get_record_options ();
  StkMode mode = stk_capture_get_mode (self->earlier->capture);

  if (mode != STK_MODE_UNKNOWN)
    options.mode = mode;
  if (self->earlier->capture->recording->command != NULL
      && self->earlier->capture->recording->duration >= 0)
    options.duration = self->earlier->capture->recording->duration;
  return options;
}

static void
record_again (GtkWindow *window, StkTargets *targets)
{
  StkJobActions *self = g_object_get_data (G_OBJECT (window), WINDOW_KEY);
  StkRecordOptions options = get_options_again (self);
  g_autoptr (StkRecording) recording = stk_recording_new (self->fleet, targets, &options);

  show_recording (self, recording, self->earlier->folder);
}

static void
record_command_again (GtkWindow *window, const char *const *argv, const char *folder)
{
  StkJobActions *self = g_object_get_data (G_OBJECT (window), WINDOW_KEY);
  StkRecordOptions options = get_options_again (self);
  g_autoptr (StkRecording)
      recording = stk_recording_new_for_command (self->fleet, argv, folder, TRUE, &options);

  show_recording (self, recording, self->earlier->folder);
}

static void
listed_again_cb (GObject *fleet, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWindow) window = user_data;
  StkJobActions *self = g_object_get_data (G_OBJECT (window), WINDOW_KEY);
  g_autoptr (StkTargets) targets = NULL;
  g_autoptr (GError) error = NULL;
  gboolean listed = stk_fleet_refresh_finish (STK_FLEET (fleet), result, &error);

  if (self == NULL || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (listed)
    targets = stk_targets_new_for_same_job (self->earlier, stk_fleet_get_jobs (self->fleet),
                                            &error);
  if (targets != NULL)
    stk_ask_permission (window, self->fleet, targets, record_again);
  else
    stk_alert (GTK_WIDGET (window), _ ("Could Not Find the Job"), error->message);
}

static void
record_again_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  StkJobActions *self = user_data;
  GtkWidget *page = stk_page_stack_get_top (self->pages);
  StkReport *report = STK_IS_REPORT_PAGE (page)
                          ? stk_report_page_get_report (STK_REPORT_PAGE (page))
                          : NULL;

  if (report == NULL || !stk_report_can_be_repeated (report))
    return;
  g_cancellable_cancel (self->finding);
  g_clear_object (&self->finding);
  g_clear_pointer (&self->earlier, stk_report_unref);
  self->finding = g_cancellable_new ();
  self->earlier = stk_report_ref (report);
  if (report->capture->recording->command != NULL)
    stk_ask_command_again (self->window, (const char *const *) report->capture->recording->command,
                           stk_capture_process (report->capture, 0)->info->cwd,
                           record_command_again);
  else
    stk_fleet_refresh_async (self->fleet, self->finding, listed_again_cb,
                             g_object_ref (self->window));
}

static void
dump (GtkWindow *window, StkTargets *targets)
{
  StkJobActions *self = g_object_get_data (G_OBJECT (window), WINDOW_KEY);

  stk_page_stack_push (self->pages, stk_dump_page_new (self->fleet, targets));
}

static void
watch (GtkWindow *window, StkTargets *targets)
{
  StkJobActions *self = g_object_get_data (G_OBJECT (window), WINDOW_KEY);
  StkRecordOptions options = stk_settings_get_record_options ();

  stk_page_stack_push (self->pages, stk_live_page_new (self->fleet, targets, &options));
}

static void
with_selection (StkJobActions *self, StkPermittedFunc func)
{
  g_autoptr (StkTargets) targets = stk_jobs_page_dup_targets (self->jobs);

  if (targets->processes->len == 0)
    toast (self, _ ("Select a job or a process"));
  else
    stk_ask_permission (self->window, self->fleet, targets, func);
}

static void
record_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  with_selection (self, record);
}

static void
dump_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  with_selection (self, dump);
}

static void
live_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  with_selection (self, watch);
}

static void
command_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  StkJobActions *self = user_data;

  stk_ask_command (self->window, record_command);
}

static void
stop_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  if (stk_job_actions_get_busy_page (self) != NULL)
    stk_recording_page_stop (stk_job_actions_get_busy_page (self));
}

static void
search_cb (GSimpleAction *action, GVariant *text, gpointer user_data)
{
  StkJobActions *self = user_data;

  stk_jobs_page_search (self->jobs, g_variant_get_string (text, NULL));
}

static void
refresh_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  StkJobActions *self = user_data;

  stk_fleet_refresh_async (self->fleet, NULL, NULL, NULL);
}

static void
retry_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  StkJobActions *self = user_data;

  stk_fleet_retry (self->fleet);
  refresh_cb (action, parameter, self);
}

static void
unlock_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  StkJobActions *self = user_data;
  g_autoptr (StkTargets) targets = stk_fleet_summary_dup_unlockable (self->fleet);

  stk_ask_permission (self->window, self->fleet, targets, NULL);
}

static void
lock_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  StkJobActions *self = user_data;

  stk_fleet_lock (self->fleet);
  refresh_cb (action, parameter, self);
}

static void
hosts_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  StkJobActions *self = user_data;

  stk_show_hosts (self->window, self->fleet);
}

static void
choose_sampler_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  StkJobActions *self = user_data;

  stk_choose_sampler (GTK_WIDGET (self->window));
}

static gboolean
await_demo (gpointer user_data)
{
  StkJobActions *self = user_data;
  StkJob *job = stk_demo_find_job (self->demo, stk_fleet_get_jobs (self->fleet));

  if (job != NULL)
    stk_jobs_page_reveal (self->jobs, job);
  else if (!stk_demo_is_running (self->demo))
    toast (self, _ ("The demo job ended early. Check that python3 runs."));
  else if (stk_host_get_state (stk_fleet_get_local (self->fleet)) != STK_HOST_FAILED)
    {
      stk_fleet_refresh_async (self->fleet, NULL, NULL, NULL);
      return G_SOURCE_CONTINUE;
    }
  self->demo_timer = 0;
  return G_SOURCE_REMOVE;
}

static void
demo_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  StkJobActions *self = user_data;
  g_autoptr (GError) error = NULL;

  g_clear_handle_id (&self->demo_timer, g_source_remove);
  if (self->demo == NULL || !stk_demo_is_running (self->demo))
    {
      g_clear_pointer (&self->demo, stk_demo_free);
      self->demo = stk_demo_start (&error);
    }
  if (self->demo == NULL)
    stk_alert (GTK_WIDGET (self->window), _ ("Could Not Start the Demo"), error->message);
  else
    self->demo_timer = g_timeout_add (DEMO_POLL_MS, await_demo, self);
}

static void
sampler_path_changed_cb (StkFleet *fleet)
{
  g_autofree char *sampler_path = g_settings_get_string (stk_settings (), "py-spy");

  stk_fleet_set_sampler_path (fleet, sampler_path);
}

StkJobActions *
stk_job_actions_new (GtkApplicationWindow *window, StkPageStack *pages)
{
  static const GActionEntry actions[] = {
    { "record", record_cb },      { "record-again", record_again_cb },
    { "dump", dump_cb },          { "live", live_cb },
    { "command", command_cb },    { "stop", stop_cb },
    { "search", search_cb, "s" }, { "refresh", refresh_cb },
    { "retry", retry_cb },        { "unlock", unlock_cb },
    { "lock", lock_cb },          { "hosts", hosts_cb },
    { "demo", demo_cb },          { "choose-py-spy", choose_sampler_cb },
  };
  g_autofree char *sampler_path = g_settings_get_string (stk_settings (), "py-spy");
  g_auto (GStrv) hosts = g_settings_get_strv (stk_settings (), "hosts");
  StkJobActions *self;

  g_return_val_if_fail (GTK_IS_APPLICATION_WINDOW (window) && STK_IS_PAGE_STACK (pages), NULL);

  self = g_new0 (StkJobActions, 1);
  self->window = GTK_WINDOW (window);
  self->pages = pages;
  g_object_set_data (G_OBJECT (window), WINDOW_KEY, self);

  self->fleet = stk_fleet_new (sampler_path, STK_PROMPT_WINDOW);
  stk_fleet_add (self->fleet, STK_SOURCE_LOCAL, NULL);
  for (guint i = 0; hosts[i] != NULL; i++)
    stk_fleet_add (self->fleet, hosts[i], NULL);
  g_signal_connect_object (stk_settings (), "changed::py-spy", G_CALLBACK (sampler_path_changed_cb),
                           self->fleet, G_CONNECT_SWAPPED);

  g_action_map_add_action_entries (G_ACTION_MAP (window), actions, G_N_ELEMENTS (actions), self);
  self->jobs = STK_JOBS_PAGE (stk_jobs_page_new (self->fleet));
  stk_page_stack_push (self->pages, GTK_WIDGET (self->jobs));
  return self;
}

void
stk_job_actions_free (StkJobActions *self)
{
  g_return_if_fail (self != NULL);

  g_object_set_data (G_OBJECT (self->window), WINDOW_KEY, NULL);
  g_clear_handle_id (&self->demo_timer, g_source_remove);
  g_clear_pointer (&self->demo, stk_demo_free);
  g_cancellable_cancel (self->finding);
  g_clear_object (&self->finding);
  g_clear_pointer (&self->earlier, stk_report_unref);
  g_clear_weak_pointer (&self->recording);
  g_object_unref (self->fleet);
  g_free (self);
}

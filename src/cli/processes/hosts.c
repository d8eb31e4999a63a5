#include "config.h"

#include "cli/processes/hosts.h"

#include "host/fleet/late-hosts.h"
#include "store/masking.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

void
stk_cli_hosts_clear (StkCliHosts *self)
{
  g_return_if_fail (self != NULL);

  for (guint i = 0; i < G_N_ELEMENTS (self->signals); i++)
    g_clear_handle_id (&self->signals[i], g_source_remove);
  g_clear_pointer (&self->targets, stk_targets_unref);
  g_clear_object (&self->fleet);
  g_clear_object (&self->interrupt);
  g_free (self->sampler_path);
  g_strfreev (self->hosts);
  g_strfreev (self->pids);
  g_strfreev (self->jobs);
  g_strfreev (self->matches);
}

void
stk_cli_hosts_add_target_options (StkCliHosts *self, GOptionContext *context)
{
  g_return_if_fail (self != NULL);

  const GOptionEntry entries[] = {
    { "pid", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &self->pids,
      N_ ("This process, as N or HOST/N; repeatable"), "N" },
    { "job", 'j', 0, G_OPTION_ARG_FILENAME_ARRAY, &self->jobs,
      N_ ("The whole job that process N belongs to"), "N" },
    { "match", 'm', 0, G_OPTION_ARG_FILENAME_ARRAY, &self->matches,
      N_ ("The processes with TEXT in their command line"), N_ ("TEXT") },
    { NULL },
  };

  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
}

static gboolean
check_pids (GStrv pids)
{
  for (char **pid = pids; pid != NULL && *pid != NULL; pid++)
    if (!stk_targets_is_pid (*pid))
      {
        stk_cli_usage_error (_ ("“%s” is not a process id."), *pid);
        return FALSE;
      }
  return TRUE;
}

StkExit
stk_cli_hosts_parse (StkCliHosts *self, GOptionContext *context, int argc, char **argv)
{
  g_return_val_if_fail (self != NULL, 0);

  const GOptionEntry entries[] = {
    { "host", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->hosts,
      N_ ("Look on ssh:DEST, slurm:JOBID, k8s:NAMESPACE/SELECTOR or local; repeatable"),
      N_ ("HOST") },
    { "wait-for-hosts", 0, 0, G_OPTION_ARG_NONE, &self->wait_for_hosts,
      N_ ("Wait for hosts that answer much later than the others"), NULL },
    { "elevate", 0, 0, G_OPTION_ARG_NONE, &self->elevate,
      N_ ("Read processes as root, through pkexec here and sudo elsewhere"), NULL },
    { "py-spy", 0, 0, G_OPTION_ARG_FILENAME, &self->sampler_path, N_ ("Use this py-spy"),
      N_ ("PATH") },
    { NULL },
  };
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (!stk_cli_parse (context, &argc, &argv) || !check_pids (self->pids)
      || !check_pids (self->jobs))
    return STK_EXIT_USAGE;
  if (argc > 1)
    return stk_cli_usage_error (_ ("“%s” is not one of the options."), argv[1]);
  if (self->matches != NULL && g_strv_contains ((const char *const *) self->matches, ""))
    return stk_cli_usage_error ("%s", _ ("The text for --match is empty."));
  for (char **host = self->hosts; host != NULL && *host != NULL; host++)
    if (!stk_source_check_address (*host, &error))
      return stk_cli_usage_error ("%s", error->message);
  return STK_EXIT_DONE;
}

gboolean
stk_cli_hosts_names_target (const StkCliHosts *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->pids != NULL || self->jobs != NULL || self->matches != NULL;
}

StkExit
stk_cli_hosts_check_command (const StkCliHosts *self, const char *const *command)
{
  g_return_val_if_fail (self != NULL, STK_EXIT_USAGE);

  if (command != NULL && command[0] == NULL)
    return stk_cli_usage_error ("%s", _ ("The command after “--” is missing."));
  if (command != NULL
      && (stk_cli_hosts_names_target (self) || self->hosts != NULL || self->elevate))
    return stk_cli_usage_error (
        "%s",
        _ ("A command runs here, as you, so it does not go with --pid, --job, --match, --host or --elevate."));
  return STK_EXIT_DONE;
}

void
stk_cli_hosts_store_result (GObject *source, GAsyncResult *result, gpointer slot)
{
  *(GAsyncResult **) slot = g_object_ref (result);
}

GAsyncResult *
stk_cli_hosts_wait (GAsyncResult **slot)
{
  while (*slot == NULL)
    g_main_context_iteration (NULL, TRUE);
  return *slot;
}

static gboolean
interrupt_cb (gpointer interrupt)
{
  g_cancellable_cancel (interrupt);
  return G_SOURCE_CONTINUE;
}

static void
catch_signals (StkCliHosts *self)
{
  static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
  struct sigaction on_hangup;

  self->interrupt = g_cancellable_new ();
  sigaction (SIGHUP, NULL, &on_hangup);
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    if (numbers[i] != SIGHUP || on_hangup.sa_handler != SIG_IGN) /* nohup */
      self->signals[i] = g_unix_signal_add (numbers[i], interrupt_cb, self->interrupt);
}

/* An option that matches no process adds an error to `misses`, and the others still count. */
static StkTargets *
find_targets (StkCliHosts *self, GPtrArray *misses)
{
  GPtrArray *jobs = stk_fleet_get_jobs (self->fleet);
  StkTargets *targets = stk_targets_new ();
  GError *error = NULL;

  for (char **pid = self->jobs; pid != NULL && *pid != NULL; pid++)
    if (!stk_targets_add_pid (targets, jobs, *pid, TRUE, &error))
      g_ptr_array_add (misses, g_steal_pointer (&error));
  for (char **pid = self->pids; pid != NULL && *pid != NULL; pid++)
    if (!stk_targets_add_pid (targets, jobs, *pid, FALSE, &error))
      g_ptr_array_add (misses, g_steal_pointer (&error));
  for (char **text = self->matches; text != NULL && *text != NULL; text++)
    if (!stk_targets_add_matches (targets, jobs, *text, &error))
      g_ptr_array_add (misses, g_steal_pointer (&error));
  return targets;
}

/* A target that has not been seen yet may be on a late host. */
static gboolean
has_all_targets (gpointer self)
{
  g_autoptr (GPtrArray) misses = g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free);

  stk_targets_unref (find_targets (self, misses));
  return misses->len == 0;
}

static void
choose_targets (StkCliHosts *self)
{
  g_autoptr (GPtrArray) misses = g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free);

  self->targets = find_targets (self, misses);
  stk_targets_note_missed_hosts (self->targets, self->fleet);
  self->partial |= misses->len > 0;
  for (guint i = 0; i < misses->len; i++)
    stk_cli_fail (misses->pdata[i]);
}

static gboolean
list_hosts (StkCliHosts *self, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;
  guint watch = 0;

  if (self->hosts == NULL && stk_fleet_add (self->fleet, STK_SOURCE_LOCAL, error) == NULL)
    return FALSE;
  for (char **host = self->hosts; host != NULL && *host != NULL; host++)
    if (stk_fleet_add (self->fleet, *host, error) == NULL)
      return FALSE;

  /* A host that joined later would not be unlocked. */
  if (!self->wait_for_hosts && !(self->elevate && self->takes_late_hosts))
    watch = stk_late_hosts_watch (self->fleet, has_all_targets, self);
  stk_fleet_refresh_async (self->fleet, self->interrupt, stk_cli_hosts_store_result, &result);
  stk_cli_hosts_wait (&result);
  g_clear_handle_id (&watch, g_source_remove);
  return stk_fleet_refresh_finish (self->fleet, result, error);
}

/* If only some hosts can be unlocked, the work goes on with those, unless the user has
 * interrupted. */
static gboolean
unlock (StkCliHosts *self, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) cause = NULL;

  stk_fleet_unlock_async (self->fleet, NULL, self->interrupt, stk_cli_hosts_store_result, &result);
  if (stk_fleet_unlock_finish (self->fleet, stk_cli_hosts_wait (&result), &cause))
    return TRUE;
  if (!stk_fleet_get_unlocked (self->fleet) || g_cancellable_is_cancelled (self->interrupt))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }
  stk_cli_say ("%s", cause->message);
  return TRUE;
}

static void
note_error (StkCliHosts *self, const GError *error)
{
  if (error == NULL)
    return;
  self->partial = TRUE;
  stk_cli_say ("%s", error->message);
}

static void
note_unreached (StkCliHosts *self)
{
  GListModel *sources = stk_fleet_get_sources (self->fleet);
  gboolean can_join = self->takes_late_hosts && (self->jobs != NULL || self->matches != NULL);

  for (guint i = 0; i < g_list_model_get_n_items (sources); i++)
    {
      g_autoptr (StkSource) source = g_list_model_get_item (sources, i);
      GPtrArray *hosts = stk_source_get_hosts (source);

      if (hosts->len == 0)
        note_error (self, stk_source_get_error (source));
      for (guint j = 0; j < hosts->len; j++)
        if (can_join && stk_host_is_late (hosts->pdata[j]))
          stk_cli_say (_ ("%s has not answered yet. It joins the others when it does."),
                       stk_host_get_name (hosts->pdata[j]));
        else
          note_error (self, stk_host_get_error (hosts->pdata[j]));
    }
}

StkExit
stk_cli_hosts_open (StkCliHosts *self)
{
  g_autoptr (GError) error = NULL;

  g_return_val_if_fail (self != NULL, 0);

  catch_signals (self);
  self->fleet = stk_fleet_new (self->sampler_path, STK_PROMPT_TERMINAL);
  if (!list_hosts (self, &error))
    return stk_cli_fail (error);
  if (self->elevate && !unlock (self, &error))
    return stk_cli_fail (error);
  note_unreached (self);
  choose_targets (self);
  return stk_cli_hosts_names_target (self) && self->targets->processes->len == 0 ? STK_EXIT_FAILED
                                                                                 : STK_EXIT_DONE;
}

StkExit
stk_cli_hosts_fail (StkCliHosts *self, const GError *error)
{
  StkPermission permission;

  g_return_val_if_fail (self != NULL, 0);

  stk_cli_fail (error);
  if (error->domain != STK_RECORD_ERROR || self->targets == NULL)
    return STK_EXIT_FAILED;

  /* Root in a container is refused too, and then has a remedy. */
  permission = stk_fleet_get_permission (self->fleet, self->targets->processes);
  if (error->code != STK_RECORD_ERROR_NOT_PERMITTED && permission != STK_PERMISSION_NO_CAPABILITY)
    return STK_EXIT_FAILED;
  if (permission != STK_PERMISSION_ALLOWED)
    stk_cli_say ("%s", stk_permission_explain (permission));
  if (stk_permission_sysctl_helps (permission))
    stk_cli_say (_ ("To allow it without a password, run “%s”.\n%s"), STK_YAMA_COMMAND,
                 stk_permission_sysctl_warning ());
  return STK_EXIT_FAILED;
}

char *
stk_cli_hosts_dup_target_name (const StkCliHosts *self)
{
  GStrv command = NULL;

  g_return_val_if_fail (self != NULL && self->targets != NULL, NULL);

  for (guint i = 0; command == NULL && i < self->targets->processes->len; i++)
    {
      const StkProcess *process = self->targets->processes->pdata[i];

      if (g_strcmp0 (process->name, self->targets->name) == 0)
        command = process->command;
    }
  return stk_mask_name (self->targets->name, command, FALSE);
}

#include "config.h"

#include "ui/jobs/fleet-summary.h"

#include "base/text.h"
#include "ui/settings.h"

#include <glib/gi18n.h>

gboolean
stk_fleet_summary_has_other_hosts (StkFleet *fleet)
{
  g_return_val_if_fail (STK_IS_FLEET (fleet), FALSE);

  return g_list_model_get_n_items (stk_fleet_get_sources (fleet)) > 1;
}

char *
stk_fleet_summary_dup_sampler_problem (StkFleet *fleet)
{
  g_return_val_if_fail (STK_IS_FLEET (fleet), NULL);

  StkHost *local = stk_fleet_get_local (fleet);
  g_autofree char *chosen = g_settings_get_string (stk_settings (), "py-spy");
  g_autoptr (GError) error = NULL;
  const char *cause;

  if (local == NULL || stk_host_get_state (local) == STK_HOST_CONNECTING
      || stk_host_get_state (local) == STK_HOST_FAILED
      || stk_host_check_program (local, STK_PROGRAM_EXTERNAL, &error)
      || error->code != STK_HOST_ERROR_PROGRAM_MISSING)
    return NULL;
  if (chosen[0] == '\0' && stk_host_get_info (local)->programs[STK_PROGRAM_EXTERNAL].path == NULL)
    cause = _ ("py-spy was not found; “pipx install py-spy” installs it.");
  else
    cause = error->message;
  return g_strjoin (
      " ", cause,
      _ ("Without it, recordings and dumps have no native frames or local variables, and need Python 3.9 or newer."),
      NULL);
}

StkJobsState
stk_fleet_summary_get_state (StkFleet *fleet, char **detail)
{
  StkHost *local = stk_fleet_get_local (fleet);
  StkHostState state = local != NULL ? stk_host_get_state (local) : STK_HOST_CONNECTING;
  gboolean any = stk_fleet_get_jobs (fleet)->len > 0;

  *detail = NULL;
  if (any && stk_fleet_summary_has_other_hosts (fleet))
    return STK_JOBS_LISTED;
  if (state == STK_HOST_CONNECTING)
    return any ? STK_JOBS_LISTED : STK_JOBS_LOADING;
  if (state == STK_HOST_FAILED)
    {
      if (g_error_matches (stk_host_get_error (local), STK_HOST_ERROR,
                           STK_HOST_ERROR_NO_HOST_ACCESS))
        return STK_JOBS_NO_HOST_ACCESS;
      *detail = g_strdup (stk_host_get_error (local)->message);
      return STK_JOBS_FAILED;
    }
  return any ? STK_JOBS_LISTED : STK_JOBS_EMPTY;
}

char *
stk_fleet_summary_dup_counts (StkFleet *fleet)
{
  g_return_val_if_fail (STK_IS_FLEET (fleet), NULL);

  GPtrArray *jobs = stk_fleet_get_jobs (fleet);
  guint n = 0;

  for (guint i = 0; i < jobs->len; i++)
    n += ((StkJob *) g_ptr_array_index (jobs, i))->processes->len;
  if (n == 0)
    return g_strdup ("");
  return g_strdup_printf (ngettext ("%u Python process", "%u Python processes", n), n);
}

char *
stk_fleet_summary_dup_host_problem (StkFleet *fleet)
{
  GListModel *sources = stk_fleet_get_sources (fleet);
  g_autofree char *address = NULL;
  guint n = 0;

  for (guint i = 0; i < g_list_model_get_n_items (sources); i++)
    {
      g_autoptr (StkSource) source = g_list_model_get_item (sources, i);

      if (stk_source_get_error (source) != NULL && n++ == 0)
        address = stk_text_printable (stk_source_get_address (source));
    }
  if (n == 0 || !stk_fleet_summary_has_other_hosts (fleet))
    return NULL;
  if (n == 1)
    /* Translators: %s is an address such as “ssh:node1”. */
    return g_strdup_printf (_ ("Could not list the processes of %s"), address);
  return g_strdup_printf (ngettext ("Could not list the processes of %u host",
                                    "Could not list the processes of %u hosts", n),
                          n);
}

StkPermission
stk_fleet_summary_get_permission (StkFleet *fleet, const StkProcess *process)
{
  g_return_val_if_fail (STK_IS_FLEET (fleet), 0);
  g_return_val_if_fail (process != NULL, 0);

  StkHost *host = stk_fleet_get_host (fleet, process->host);

  return host != NULL ? stk_host_get_permission (host, process) : STK_PERMISSION_ALLOWED;
}

StkTargets *
stk_fleet_summary_dup_unlockable (StkFleet *fleet)
{
  g_return_val_if_fail (STK_IS_FLEET (fleet), NULL);

  GPtrArray *jobs = stk_fleet_get_jobs (fleet);
  StkTargets *targets = stk_targets_new ();

  for (guint i = 0; i < jobs->len; i++)
    {
      const StkJob *job = g_ptr_array_index (jobs, i);

      if (stk_permission_unlock_helps (stk_fleet_get_permission (fleet, job->processes)))
        stk_targets_add (targets, job, NULL);
    }
  return targets;
}

/* Whether a sampler can read a process of a host, and having it do so. */

#include "host/fleet/host-struct.h"
#include "host/fleet/host.h"

gboolean
stk_host_check_program (StkHost *self, StkProgram program, GError **error)
{
  const StkHostInfo *info;
  GError *failure;

  g_return_val_if_fail (STK_IS_HOST (self), FALSE);

  info = stk_host_get_info (self);
  failure = stk_host_find_program_failure (self, info, program, info->uid == 0);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

StkPermission
stk_host_get_permission (StkHost *self, const StkProcess *process)
{
  const StkHostInfo *info;
  const StkProcess *seen = NULL;
  StkAccess access = { 0 };

  g_return_val_if_fail (STK_IS_HOST (self), STK_PERMISSION_ALLOWED);
  g_return_val_if_fail (process != NULL, STK_PERMISSION_ALLOWED);

  if (self->agent == NULL)
    return STK_PERMISSION_ALLOWED;
  info = stk_agent_get_info (stk_host_get_agent (self));
  if (self->lister != NULL)
    seen = stk_listing_find (stk_agent_get_listing (self->lister), process, &access.yama_exception);

  access.yama_scope = info->yama_scope;
  access.capable = info->capable;
  access.could_be = info->could_be && (info->capable || info->uid != 0);
  access.same_user = process->uid == info->uid;
  access.readable = (seen != NULL ? seen : process)->exe != NULL;
  access.refused_as_root = g_hash_table_contains (self->refused_as_root, process);
  return stk_permission_decide (&access);
}

void
stk_host_set_refused_as_root (StkHost *self, StkProcess *process, gboolean refused)
{
  g_return_if_fail (STK_IS_HOST (self) && process != NULL);

  if (refused)
    g_hash_table_add (self->refused_as_root, stk_process_ref (process));
  else
    g_hash_table_remove (self->refused_as_root, process);
}

static void
on_ran (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  StkHost *self = g_task_get_source_object (task);
  GError *error = NULL;
  StkRunResult *run = stk_agent_run_finish (STK_AGENT (source), result, &error);

  self->n_runs--;
  stk_host_restart_idle_time (self);
  if (run == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  g_task_return_pointer (task, run, (GDestroyNotify) stk_run_result_free);
}

void
stk_host_run_async (StkHost *self, const StkProcess *process, const StkRunOptions *options,
                    StkRunStartedFunc started, GCancellable *stop, GAsyncReadyCallback callback,
                    gpointer user_data)
{
  g_autoptr (GTask) task = NULL;
  GError *error = NULL;

  g_return_if_fail (STK_IS_HOST (self) && process != NULL && options != NULL);

  task = g_task_new (self, NULL, callback, user_data);
  g_task_set_source_tag (task, stk_host_run_async);
  if (self->agent == NULL || self->state == STK_HOST_FAILED)
    g_task_return_error (task,
                         stk_failure_of_connection (&(StkEnding){ .errors = "" }, self->name));
  else if (!stk_host_check_program (self, options->program, &error))
    g_task_return_error (task, error);
  else
    {

      self->n_runs++;
      stk_host_restart_idle_time (self);
      stk_agent_run_async (stk_host_get_agent (self), process, options, started, user_data, stop,
                           on_ran, g_object_ref (task));
    }
}

StkRunResult *
stk_host_run_finish (StkHost *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

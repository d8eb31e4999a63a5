/* Starts and ends the agent that is root. */

#include "host/fleet/host-struct.h"
#include "host/fleet/host.h"

static gboolean
on_idle (gpointer user_data)
{
  stk_host_lock (user_data);
  return G_SOURCE_REMOVE;
}

void
stk_host_restart_idle_time (StkHost *self)
{
  g_clear_handle_id (&self->idle_source, g_source_remove);
  if (self->root != NULL && self->n_runs == 0)
    self->idle_source = g_timeout_add_seconds (self->idle_seconds, on_idle, self);
}

void
stk_host_lock (StkHost *self)
{
  g_return_if_fail (STK_IS_HOST (self));

  if (self->root == NULL)
    return;
  /* Nothing may keep root's agent alive but its own runs. */
  if (self->lister == self->root)
    {
      StkAgent *user = stk_agent_get_listing (self->agent) != NULL ? self->agent : NULL;

      g_set_object (&self->lister, user);
    }
  stk_host_forget (self, &self->root);
  stk_host_restart_idle_time (self);
  stk_host_list_async (self, NULL, NULL);
  stk_host_emit_changed (self);
}

GError *
stk_host_find_program_failure (StkHost *self, const StkHostInfo *info, StkProgram program,
                               gboolean as_root)
{
  return stk_failure_of_program (&info->programs[program],
                                 stk_host_is_local (self) ? NULL : self->name,
                                 stk_agent_launcher_get_sampler_path (self->launcher), as_root);
}

static void
on_listed_as_root (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (stk_host_list_finish (STK_HOST (source), result, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_dialed_as_root (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  StkHost *self = g_task_get_source_object (task);
  GError *error = NULL;
  g_autoptr (StkAgent)
      root = stk_agent_launcher_launch_finish (STK_AGENT_LAUNCHER (source), result, &error);

  if (root != NULL)
    error = stk_host_find_program_failure (self, stk_agent_get_info (root), STK_PROGRAM_EXTERNAL,
                                           TRUE);
  if (error != NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  if (self->state == STK_HOST_READY)
    {
      stk_host_adopt (self, &self->root, g_steal_pointer (&root));
      stk_host_restart_idle_time (self);
      stk_host_emit_changed (self);
    }
  stk_host_list_async (self, on_listed_as_root, g_object_ref (task));
}

/* The listing waits for the connection, and brings the latest word on py-spy. */
static void
on_listed_for_unlock (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  StkHost *self = STK_HOST (source);
  GError *error = NULL;

  if (stk_host_list_finish (self, result, &error))
    error = stk_host_find_program_failure (self, stk_host_get_info (self), STK_PROGRAM_EXTERNAL,
                                           TRUE);
  if (error != NULL)
    g_task_return_error (task, error);
  else if (self->root != NULL || stk_host_get_info (self)->uid == 0)
    g_task_return_boolean (task, TRUE);
  else if (!g_task_return_error_if_cancelled (task))
    stk_agent_launcher_launch_async (self->launcher, self->route, self->name, self->agent,
                                     g_task_get_cancellable (task), on_dialed_as_root,
                                     g_object_ref (task));
}

void
stk_host_unlock_async (StkHost *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                       gpointer user_data)
{
  GTask *task;

  g_return_if_fail (STK_IS_HOST (self));

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, stk_host_unlock_async);
  stk_host_list_async (self, on_listed_for_unlock, task);
}

gboolean
stk_host_unlock_finish (StkHost *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

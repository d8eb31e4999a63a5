#include "host/fleet/host.h"

#include "host/fleet/host-struct.h"

#define IDLE_SECONDS (15 * 60)

G_DEFINE_FINAL_TYPE (StkHost, stk_host, G_TYPE_OBJECT)

static guint changed_signal;
static guint listed_signal;

void
stk_host_emit_changed (StkHost *self)
{
  g_signal_emit (self, changed_signal, 0);
}

StkAgent *
stk_host_get_agent (StkHost *self)
{
  return self->root != NULL ? self->root : self->agent;
}

void
stk_host_forget (StkHost *self, StkAgent **member)
{
  if (*member != NULL)
    g_signal_handlers_disconnect_by_data (*member, self);
  g_clear_object (member);
}

/* Listing */

static GPtrArray *
take_waiting (StkHost *self)
{
  GPtrArray *tasks = self->waiting;

  self->waiting = g_ptr_array_new_with_free_func (g_object_unref);
  return tasks;
}

static void
return_all (GPtrArray *tasks, const GError *error)
{
  for (guint i = 0; i < tasks->len; i++)
    if (error != NULL)
      g_task_return_error (tasks->pdata[i], g_error_copy (error));
    else
      g_task_return_boolean (tasks->pdata[i], TRUE);
}

static void serve_waiting (StkHost *self);
static void on_lost (StkHost *self, const GError *error, StkAgent *agent);

static void
on_listed (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (StkHost) self = user_data;
  g_autoptr (GPtrArray) served = g_steal_pointer (&self->served);
  g_autoptr (GError) error = NULL;
  StkAgent *agent = STK_AGENT (source);

  /* It may have been lost before anyone listened. */
  if (!stk_agent_list_finish (agent, result, &error))
    on_lost (self, error, agent);

  /* After a failure, either the other agent or the host's error answers them. */
  if (error == NULL && self->state != STK_HOST_FAILED)
    {
      g_clear_error (&self->lateness);
      g_set_object (&self->lister, agent);
      g_signal_emit (self, listed_signal, 0);
      return_all (served, NULL);
    }
  else
    g_ptr_array_extend_and_steal (self->waiting, g_steal_pointer (&served));
  serve_waiting (self);
}

static void
serve_waiting (StkHost *self)
{
  if (self->waiting->len == 0 || self->served != NULL)
    return;
  if (self->state == STK_HOST_READY)
    {
      self->served = take_waiting (self);
      stk_agent_list_async (stk_host_get_agent (self), on_listed, g_object_ref (self));
    }
  else if (self->state == STK_HOST_FAILED)
    {
      g_autoptr (GPtrArray) tasks = take_waiting (self);
      g_autoptr (GError) error = g_error_copy (self->error);

      return_all (tasks, error);
    }
}

void
stk_host_list_async (StkHost *self, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task;

  g_return_if_fail (STK_IS_HOST (self));

  task = g_task_new (self, NULL, callback, user_data);
  g_task_set_source_tag (task, stk_host_list_async);
  g_ptr_array_add (self->waiting, task);
  serve_waiting (self);
}

gboolean
stk_host_list_finish (StkHost *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

GPtrArray *
stk_host_get_processes (StkHost *self)
{
  g_return_val_if_fail (STK_IS_HOST (self), NULL);

  return self->lister ? stk_listing_get_processes (stk_agent_get_listing (self->lister)) : NULL;
}

/* Connecting */

static void
set_state (StkHost *self, StkHostState state, const GError *error)
{
  g_autoptr (StkHost) hold = g_object_ref (self);

  self->state = state;
  g_clear_error (&self->error);
  self->error = error != NULL ? g_error_copy (error) : NULL;
  if (state != STK_HOST_READY)
    {
      g_clear_handle_id (&self->idle_source, g_source_remove);
      stk_host_forget (self, &self->root);
    }
  if (state == STK_HOST_FAILED)
    g_clear_error (&self->lateness);
  if (state == STK_HOST_FAILED && self->lister != NULL)
    {
      g_clear_object (&self->lister);
      g_signal_emit (self, listed_signal, 0);
    }
  stk_host_emit_changed (hold);
  serve_waiting (self);
}

static void
on_lost (StkHost *self, const GError *error, StkAgent *agent)
{
  if (agent == self->root)
    stk_host_lock (self);
  else if (agent == self->agent && self->state == STK_HOST_READY)
    set_state (self, STK_HOST_FAILED, error);
}

void
stk_host_adopt (StkHost *self, StkAgent **member, StkAgent *agent)
{
  stk_host_forget (self, member);
  *member = agent;
  g_signal_connect_object (agent, "lost", G_CALLBACK (on_lost), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (agent, "changed", G_CALLBACK (stk_host_emit_changed), self,
                           G_CONNECT_SWAPPED);
}

static void
on_dialed (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (StkHost) self = user_data;
  g_autoptr (GError) error = NULL;
  StkAgent *agent = stk_agent_launcher_launch_finish (STK_AGENT_LAUNCHER (source), result, &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (agent != NULL)
    stk_host_adopt (self, &self->agent, agent);
  set_state (self, agent != NULL ? STK_HOST_READY : STK_HOST_FAILED, error);
}

void
stk_host_connect (StkHost *self, StkAgentLauncher *launcher)
{
  g_return_if_fail (STK_IS_HOST (self));
  g_return_if_fail (STK_IS_AGENT_LAUNCHER (launcher));

  g_cancellable_cancel (self->dialing);
  g_clear_object (&self->dialing);
  self->dialing = g_cancellable_new ();
  g_set_object (&self->launcher, launcher);
  stk_agent_launcher_launch_async (launcher, self->route, self->name, NULL, self->dialing,
                                   on_dialed, g_object_ref (self));
  set_state (self, STK_HOST_CONNECTING, NULL);
}

void
stk_host_close (StkHost *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (StkAgent) root = NULL;

  g_return_if_fail (STK_IS_HOST (self));

  error = stk_failure_of_connection (&(StkEnding){ .errors = "" }, self->name);
  g_set_object (&root, self->root);
  g_cancellable_cancel (self->dialing);
  set_state (self, STK_HOST_FAILED, error);
  if (root != NULL)
    stk_agent_close (root);
  if (self->agent != NULL)
    stk_agent_close (self->agent);
}

void
stk_host_set_late (StkHost *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) tasks = NULL;

  g_return_if_fail (STK_IS_HOST (self) && stk_host_get_error (self) == NULL);

  error = stk_failure_of_lateness (self->name);
  self->lateness = g_error_copy (error);
  tasks = take_waiting (self);
  while (self->served != NULL && self->served->len > 0)
    g_ptr_array_add (tasks, g_ptr_array_steal_index (self->served, 0));
  stk_host_list_async (self, NULL, NULL);
  return_all (tasks, error);
}

gboolean
stk_host_is_late (StkHost *self)
{
  g_return_val_if_fail (STK_IS_HOST (self), FALSE);

  return self->lateness != NULL;
}

gboolean
stk_host_launcher_is_busy (StkHost *self)
{
  g_return_val_if_fail (STK_IS_HOST (self), FALSE);

  return stk_agent_launcher_is_busy (self->launcher);
}

/* The object */

StkHost *
stk_host_new (const char *name, const StkHostAddress *route)
{
  StkHost *self;

  g_return_val_if_fail (name != NULL && route != NULL, NULL);

  self = g_object_new (STK_TYPE_HOST, NULL);
  self->name = g_strdup (name);
  self->route = stk_host_address_copy (route);
  return self;
}

const char *
stk_host_get_name (StkHost *self)
{
  g_return_val_if_fail (STK_IS_HOST (self), NULL);

  return self->name;
}

const StkHostAddress *
stk_host_get_route (StkHost *self)
{
  g_return_val_if_fail (STK_IS_HOST (self), NULL);

  return self->route;
}

gboolean
stk_host_is_local (StkHost *self)
{
  g_return_val_if_fail (STK_IS_HOST (self), FALSE);

  return self->route->kind == STK_HOST_ADDRESS_LOCAL;
}

StkHostState
stk_host_get_state (StkHost *self)
{
  g_return_val_if_fail (STK_IS_HOST (self), STK_HOST_FAILED);

  return self->state;
}

const GError *
stk_host_get_error (StkHost *self)
{
  g_return_val_if_fail (STK_IS_HOST (self), NULL);

  return self->error != NULL ? self->error : self->lateness;
}

const StkHostInfo *
stk_host_get_info (StkHost *self)
{
  g_return_val_if_fail (STK_IS_HOST (self), NULL);

  return self->agent != NULL ? stk_agent_get_info (self->agent) : &self->no_info;
}

gboolean
stk_host_is_unlocked (StkHost *self)
{
  g_return_val_if_fail (STK_IS_HOST (self), FALSE);

  return self->root != NULL;
}

void
stk_host_set_idle_seconds (StkHost *self, guint seconds)
{
  g_return_if_fail (STK_IS_HOST (self));

  self->idle_seconds = seconds;
}

static void
stk_host_finalize (GObject *object)
{
  StkHost *self = STK_HOST (object);

  g_clear_handle_id (&self->idle_source, g_source_remove);
  g_clear_object (&self->agent);
  g_clear_object (&self->root);
  g_clear_object (&self->lister);
  g_clear_object (&self->dialing);
  g_clear_object (&self->launcher);
  g_clear_error (&self->error);
  g_clear_error (&self->lateness);
  g_ptr_array_unref (self->waiting);
  g_hash_table_unref (self->refused_as_root);
  stk_host_address_free (self->route);
  g_free (self->name);
  G_OBJECT_CLASS (stk_host_parent_class)->finalize (object);
}

static void
stk_host_class_init (StkHostClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = stk_host_finalize;
  changed_signal = g_signal_new ("changed", STK_TYPE_HOST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  listed_signal = g_signal_new ("listed", STK_TYPE_HOST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void
stk_host_init (StkHost *self)
{
  stk_host_info_init (&self->no_info);
  self->waiting = g_ptr_array_new_with_free_func (g_object_unref);
  self->refused_as_root = stk_process_table_new ();
  self->idle_seconds = IDLE_SECONDS;
}

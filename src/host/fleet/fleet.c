#include "host/fleet/fleet.h"

#include "host/fleet/host-private.h"
#include "host/fleet/source-private.h"
#include "host/fleet/task-group.h"
#include "host/transport/slurm.h"

/* Hosts answer one by one, and grouping looks at all of them each time. */
#define REGROUP_DELAY_MS 200

struct _StkFleet
{
  GObject parent_instance;

  StkAgentLauncher *launcher;
  GPtrArray *sources;
  GListStore *model;
  GHashTable *hosts; /* by name; borrowed */
  GPtrArray *jobs;
  guint regroup_source;
  gboolean unlocked;
};

G_DEFINE_FINAL_TYPE (StkFleet, stk_fleet, G_TYPE_OBJECT)

static guint changed_signal;
static guint jobs_changed_signal;
static GParamSpec *unlocked_property;

/* In the order of their sources. */
static GPtrArray *
list_hosts (StkFleet *self)
{
  GPtrArray *hosts = g_ptr_array_new ();

  for (guint i = 0; i < self->sources->len; i++)
    g_ptr_array_extend (hosts, stk_source_get_hosts (self->sources->pdata[i]), NULL, NULL);
  return hosts;
}

static gboolean
is_root (StkHost *host)
{
  return stk_host_is_unlocked (host) || stk_host_get_info (host)->uid == 0;
}

/* Two sources may lead to one machine. Its processes count once, as the host that may do more with
 * them sees them. */
static gboolean
is_better (StkFleet *self, StkProcess *process, StkProcess *rival)
{
  StkHost *host = stk_fleet_get_host (self, process->host);
  StkHost *other = stk_fleet_get_host (self, rival->host);

  if (is_root (host) != is_root (other))
    return is_root (host);
  return process->exe != NULL && rival->exe == NULL;
}

/* NULL before its first listing. */
static GPtrArray *
list_wanted_processes (StkHost *host)
{
  GPtrArray *processes = stk_host_get_processes (host);
  const StkHostAddress *route = stk_host_get_route (host);

  if (processes == NULL)
    return NULL;
  return route->kind == STK_HOST_ADDRESS_SLURM
             ? stk_slurm_leave_out_neighbours (processes, route->scope)
             : g_ptr_array_ref (processes);
}

static GPtrArray *
collect_processes (StkFleet *self)
{
  g_autoptr (GPtrArray) hosts = list_hosts (self);
  g_autoptr (GHashTable) places = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *all = g_ptr_array_new ();

  for (guint h = 0; h < hosts->len; h++)
    {
      g_autoptr (GPtrArray) processes = list_wanted_processes (hosts->pdata[h]);
      const char *machine = hosts->len > 1 ? stk_host_get_info (hosts->pdata[h])->machine : NULL;

      for (guint i = 0; processes != NULL && i < processes->len; i++)
        {
          StkProcess *process = processes->pdata[i];
          g_autofree char *key = machine ? g_strdup_printf ("%d %s", process->pid, machine) : NULL;
          gpointer place;

          if (key == NULL || !g_hash_table_lookup_extended (places, key, NULL, &place))
            {
              if (key != NULL)
                g_hash_table_insert (places, g_steal_pointer (&key), GUINT_TO_POINTER (all->len));
              g_ptr_array_add (all, process);
            }
          else if (is_better (self, process, all->pdata[GPOINTER_TO_UINT (place)]))
            all->pdata[GPOINTER_TO_UINT (place)] = process;
        }
    }
  return all;
}

static gboolean
regroup (gpointer user_data)
{
  StkFleet *self = user_data;
  g_autoptr (GPtrArray) processes = collect_processes (self);

  g_clear_handle_id (&self->regroup_source, g_source_remove);
  g_ptr_array_unref (self->jobs);
  self->jobs = stk_jobs_group (processes);
  g_signal_emit (self, jobs_changed_signal, 0);
  return G_SOURCE_REMOVE;
}

static void
on_source_listed (StkFleet *self)
{
  if (self->regroup_source == 0)
    self->regroup_source = g_timeout_add (REGROUP_DELAY_MS, regroup, self);
}

static gboolean
is_unlocked (gpointer name, gpointer host, gpointer user_data)
{
  return stk_host_is_unlocked (host);
}

static void
on_source_changed (StkFleet *self)
{
  gboolean unlocked = g_hash_table_find (self->hosts, is_unlocked, NULL) != NULL;

  if (unlocked != self->unlocked)
    {
      self->unlocked = unlocked;
      g_object_notify_by_pspec (G_OBJECT (self), unlocked_property);
    }
  g_signal_emit (self, changed_signal, 0);
}

static void
catch_up (gpointer user_data)
{
  StkFleet *self = user_data;

  if (self->regroup_source != 0)
    regroup (self);
}

static void
on_host_listed (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  stk_host_list_finish (STK_HOST (source), result, &error);
  stk_task_group_end_step (user_data, error == NULL, error);
}

static void
on_source_known (GObject *object, GAsyncResult *result, gpointer user_data)
{
  StkSource *source = STK_SOURCE (object);
  GPtrArray *hosts = stk_source_get_hosts (source);

  for (guint i = 0; i < hosts->len; i++)
    if (!stk_host_is_late (hosts->pdata[i]))
      stk_host_list_async (hosts->pdata[i], on_host_listed, stk_task_group_add_step (user_data));
  stk_task_group_end_step (user_data, FALSE,
                           hosts->len == 0 ? stk_source_get_error (source) : NULL);
}

void
stk_fleet_refresh_async (StkFleet *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                         gpointer user_data)
{
  GTask *task;
  StkHost *local;

  g_return_if_fail (STK_IS_FLEET (self));

  task = stk_task_group_new (self, STK_TASK_GROUP_NEEDS_ANY, catch_up, cancellable, callback,
                             user_data);
  local = stk_fleet_get_local (self);
  g_task_set_source_tag (task, stk_fleet_refresh_async);
  if (local != NULL
      && g_error_matches (stk_host_get_error (local), STK_HOST_ERROR, STK_HOST_ERROR_LOST))
    stk_host_connect (local, self->launcher);
  for (guint i = 0; i < self->sources->len; i++)
    stk_source_wait_async (self->sources->pdata[i], on_source_known,
                           stk_task_group_add_step (task));
  stk_task_group_end_step (task, FALSE, NULL);
}

gboolean
stk_fleet_refresh_finish (StkFleet *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
on_host_unlocked (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  stk_host_unlock_finish (STK_HOST (source), result, &error);
  stk_task_group_end_step (user_data, error == NULL, error);
}

static GPtrArray *
list_locked_hosts (StkFleet *self, GPtrArray *processes)
{
  GPtrArray *hosts = g_ptr_array_new ();

  for (guint i = 0; i < processes->len; i++)
    {
      const StkProcess *process = processes->pdata[i];
      StkHost *host = stk_fleet_get_host (self, process->host);

      if (host != NULL && stk_permission_unlock_helps (stk_host_get_permission (host, process))
          && !g_ptr_array_find (hosts, host, NULL))
        g_ptr_array_add (hosts, host);
    }
  return hosts;
}

void
stk_fleet_unlock_async (StkFleet *self, GPtrArray *processes, GCancellable *cancellable,
                        GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task;
  g_autoptr (GPtrArray) hosts = NULL;

  g_return_if_fail (STK_IS_FLEET (self));

  task = stk_task_group_new (self, STK_TASK_GROUP_NEEDS_ALL, catch_up, cancellable, callback,
                             user_data);
  hosts = processes ? list_locked_hosts (self, processes) : list_hosts (self);
  g_task_set_source_tag (task, stk_fleet_unlock_async);
  for (guint i = 0; i < hosts->len; i++)
    if (stk_host_get_error (hosts->pdata[i]) == NULL)
      stk_host_unlock_async (hosts->pdata[i], cancellable, on_host_unlocked,
                             stk_task_group_add_step (task));
  stk_task_group_end_step (task, FALSE, NULL);
}

gboolean
stk_fleet_unlock_finish (StkFleet *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

void
stk_fleet_lock (StkFleet *self)
{
  g_autoptr (GPtrArray) hosts = NULL;

  g_return_if_fail (STK_IS_FLEET (self));

  hosts = list_hosts (self);
  for (guint i = 0; i < hosts->len; i++)
    stk_host_lock (hosts->pdata[i]);
}

gboolean
stk_fleet_get_unlocked (StkFleet *self)
{
  g_return_val_if_fail (STK_IS_FLEET (self), FALSE);

  return self->unlocked;
}

StkPermission
stk_fleet_get_permission (StkFleet *self, GPtrArray *processes)
{
  StkPermission worst = STK_PERMISSION_ALLOWED;

  g_return_val_if_fail (STK_IS_FLEET (self), STK_PERMISSION_ALLOWED);
  g_return_val_if_fail (processes != NULL, STK_PERMISSION_ALLOWED);

  for (guint i = 0; i < processes->len; i++)
    {
      const StkProcess *process = processes->pdata[i];
      StkHost *host = stk_fleet_get_host (self, process->host);
      StkPermission permission = host != NULL ? stk_host_get_permission (host, process) : worst;

      worst = MAX (worst, permission);
    }
  return worst;
}

StkSource *
stk_fleet_add (StkFleet *self, const char *address, GError **error)
{
  StkSource *source;

  g_return_val_if_fail (STK_IS_FLEET (self) && address != NULL, NULL);

  for (guint i = 0; i < self->sources->len; i++)
    if (g_str_equal (stk_source_get_address (self->sources->pdata[i]), address))
      return self->sources->pdata[i];

  source = stk_source_new (address, self->hosts, error);
  if (source == NULL)
    return NULL;
  stk_source_connect (source, self->launcher, TRUE);
  g_signal_connect_object (source, "changed", G_CALLBACK (on_source_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (source, "listed", G_CALLBACK (on_source_listed), self,
                           G_CONNECT_SWAPPED);
  g_ptr_array_add (self->sources, source);
  g_list_store_append (self->model, source);
  on_source_changed (self);
  return source;
}

void
stk_fleet_remove (StkFleet *self, StkSource *source)
{
  g_autoptr (StkSource) removed = NULL;
  guint position;

  g_return_if_fail (STK_IS_FLEET (self));
  g_return_if_fail (STK_IS_SOURCE (source));

  if (!g_ptr_array_find (self->sources, source, &position))
    return;
  removed = g_ptr_array_steal_index (self->sources, position);
  g_signal_handlers_disconnect_by_data (removed, self);
  g_list_store_remove (self->model, position);
  stk_source_close (removed);
  regroup (self);
  on_source_changed (self);
}

void
stk_fleet_retry (StkFleet *self)
{
  g_return_if_fail (STK_IS_FLEET (self));

  for (guint i = 0; i < self->sources->len; i++)
    stk_source_connect (self->sources->pdata[i], self->launcher, FALSE);
}

void
stk_fleet_set_sampler_path (StkFleet *self, const char *sampler_path)
{
  g_autoptr (StkAgentLauncher) before = NULL;

  g_return_if_fail (STK_IS_FLEET (self));

  before = self->launcher;
  self->launcher = stk_agent_launcher_new (sampler_path, stk_agent_launcher_get_prompt (before));
  for (guint i = 0; i < self->sources->len; i++)
    stk_source_connect (self->sources->pdata[i], self->launcher, TRUE);
}

GListModel *
stk_fleet_get_sources (StkFleet *self)
{
  g_return_val_if_fail (STK_IS_FLEET (self), NULL);

  return G_LIST_MODEL (self->model);
}

StkHost *
stk_fleet_get_host (StkFleet *self, const char *name)
{
  g_return_val_if_fail (STK_IS_FLEET (self), NULL);

  return name != NULL ? g_hash_table_lookup (self->hosts, name) : NULL;
}

static gboolean
is_local (gpointer name, gpointer host, gpointer user_data)
{
  return stk_host_is_local (host);
}

StkHost *
stk_fleet_get_local (StkFleet *self)
{
  g_return_val_if_fail (STK_IS_FLEET (self), NULL);

  return g_hash_table_find (self->hosts, is_local, NULL);
}

GPtrArray *
stk_fleet_get_jobs (StkFleet *self)
{
  g_return_val_if_fail (STK_IS_FLEET (self), NULL);

  return self->jobs;
}

StkFleet *
stk_fleet_new (const char *sampler_path, StkPrompt prompt)
{
  StkFleet *self = g_object_new (STK_TYPE_FLEET, NULL);

  self->launcher = stk_agent_launcher_new (sampler_path, prompt);
  return self;
}

StkFleet *
stk_fleet_new_for_socket (int socket)
{
  StkFleet *self;

  g_return_val_if_fail (socket >= 0, NULL);

  self = g_object_new (STK_TYPE_FLEET, NULL);
  self->launcher = stk_agent_launcher_new_for_socket (socket);
  stk_fleet_add (self, STK_SOURCE_LOCAL, NULL);
  return self;
}

static void
stk_fleet_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, STK_FLEET (object)->unlocked);
}

static void
stk_fleet_dispose (GObject *object)
{
  StkFleet *self = STK_FLEET (object);

  g_clear_handle_id (&self->regroup_source, g_source_remove);
  while (self->sources->len > 0)
    {
      g_autoptr (StkSource) source = g_ptr_array_steal_index (self->sources, 0);

      g_signal_handlers_disconnect_by_data (source, self);
      stk_source_close (source);
    }
  G_OBJECT_CLASS (stk_fleet_parent_class)->dispose (object);
}

static void
stk_fleet_finalize (GObject *object)
{
  StkFleet *self = STK_FLEET (object);

  g_object_unref (self->launcher);
  g_object_unref (self->model);
  g_ptr_array_unref (self->sources);
  g_hash_table_unref (self->hosts);
  g_ptr_array_unref (self->jobs);
  G_OBJECT_CLASS (stk_fleet_parent_class)->finalize (object);
}

static void
stk_fleet_class_init (StkFleetClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = stk_fleet_get_property;
  object_class->dispose = stk_fleet_dispose;
  object_class->finalize = stk_fleet_finalize;

  unlocked_property = g_param_spec_boolean ("unlocked", NULL, NULL, FALSE,
                                            G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (object_class, 1, unlocked_property);
  changed_signal = g_signal_new ("changed", STK_TYPE_FLEET, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  jobs_changed_signal = g_signal_new ("jobs-changed", STK_TYPE_FLEET, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 0);
}

static void
stk_fleet_init (StkFleet *self)
{
  self->sources = g_ptr_array_new_with_free_func (g_object_unref);
  self->model = g_list_store_new (STK_TYPE_SOURCE);
  self->hosts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->jobs = g_ptr_array_new ();
}

#include "host/fleet/source.h"

#include "host/fleet/host-private.h"
#include "host/fleet/source-private.h"
#include "host/transport/kubernetes.h"
#include "host/transport/slurm.h"

struct _StkSource
{
  GObject parent_instance;

  char *address;
  StkHostAddress *route;
  GHashTable *by_name;
  GPtrArray *hosts;
  GError *error;

  /* While it looks for its hosts. */
  GCancellable *search;
  StkAgentLauncher *launcher;
  gboolean connect_all;
  GSList *waiting; /* GTask */
};

G_DEFINE_FINAL_TYPE (StkSource, stk_source, G_TYPE_OBJECT)

static guint changed_signal;
static guint listed_signal;

static void
emit_changed (StkSource *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void
emit_listed (StkSource *self)
{
  g_signal_emit (self, listed_signal, 0);
}

static StkHost *
add_host (StkSource *self, const StkHostAddress *route)
{
  g_autofree char *plain = stk_host_address_dup_name (route);
  char *name = g_strdup (plain);
  StkHost *host;

  for (guint n = 2; g_hash_table_contains (self->by_name, name); n++)
    {
      g_free (name);
      name = g_strdup_printf ("%s-%u", plain, n);
    }
  host = stk_host_new (name, route);
  g_hash_table_insert (self->by_name, name, host);
  g_ptr_array_add (self->hosts, host);
  g_signal_connect_object (host, "changed", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (host, "listed", G_CALLBACK (emit_listed), self, G_CONNECT_SWAPPED);
  return host;
}

static void
remove_host (StkSource *self, guint position)
{
  g_autoptr (StkHost) host = g_ptr_array_steal_index (self->hosts, position);

  g_hash_table_remove (self->by_name, stk_host_get_name (host));
  stk_host_close (host);
  g_signal_handlers_disconnect_by_data (host, self);
}

/* Takes those of `routes` that have a host already out of it. */
static void
update_hosts (StkSource *self, GPtrArray *routes)
{
  for (guint i = self->hosts->len; i-- > 0;)
    {
      StkHost *host = self->hosts->pdata[i];
      guint found;

      if (!g_ptr_array_find_with_equal_func (routes, stk_host_get_route (host),
                                             (GEqualFunc) stk_host_address_is_same_host, &found))
        {
          remove_host (self, i);
          continue;
        }
      g_ptr_array_remove_index (routes, found);
      if (self->connect_all || stk_host_get_state (host) == STK_HOST_FAILED)
        stk_host_connect (host, self->launcher);
    }
  for (guint i = 0; i < routes->len; i++)
    stk_host_connect (add_host (self, routes->pdata[i]), self->launcher);
}

static void
end_search (StkSource *self)
{
  g_autoslist (GTask) waiting = g_steal_pointer (&self->waiting);

  g_clear_object (&self->search);
  self->connect_all = FALSE;
  for (GSList *link = waiting; link != NULL; link = link->next)
    g_task_return_boolean (link->data, TRUE);
}

static void
on_found (GObject *source, GAsyncResult *result, gpointer user_data)
{
  StkSource *self = STK_SOURCE (source);
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) routes = g_task_propagate_pointer (G_TASK (result), &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (routes != NULL)
    update_hosts (self, routes);
  self->error = g_steal_pointer (&error);
  end_search (self);
  emit_changed (self);
}

static void
start_search (StkSource *self)
{
  StkPrompt prompt = stk_agent_launcher_get_prompt (self->launcher);
  g_autoptr (GTask) task = NULL;

  g_clear_error (&self->error);
  self->search = g_cancellable_new ();
  task = g_task_new (self, self->search, on_found, NULL);
  if (self->route->kind == STK_HOST_ADDRESS_SLURM)
    stk_slurm_find_nodes (self->route, prompt, task);
  else
    stk_kubernetes_find_containers (self->route, prompt, task);
  emit_changed (self);
}

void
stk_source_connect (StkSource *self, StkAgentLauncher *launcher, gboolean all)
{
  g_return_if_fail (STK_IS_SOURCE (self));
  g_return_if_fail (STK_IS_AGENT_LAUNCHER (launcher));

  g_set_object (&self->launcher, launcher);
  self->connect_all |= all;
  if (self->route->kind == STK_HOST_ADDRESS_LOCAL || self->route->kind == STK_HOST_ADDRESS_SSH)
    {
      g_autoptr (GPtrArray) routes = g_ptr_array_new ();

      g_ptr_array_add (routes, self->route);
      update_hosts (self, routes);
      end_search (self);
    }
  else if (self->search == NULL)
    start_search (self);
}

void
stk_source_close (StkSource *self)
{
  g_return_if_fail (STK_IS_SOURCE (self));

  g_cancellable_cancel (self->search);
  while (self->hosts->len > 0)
    remove_host (self, self->hosts->len - 1);
  end_search (self);
}

void
stk_source_wait_async (StkSource *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (STK_IS_SOURCE (self));

  task = g_task_new (self, NULL, callback, user_data);
  if (self->search != NULL)
    self->waiting = g_slist_prepend (self->waiting, g_object_ref (task));
  else
    g_task_return_boolean (task, TRUE);
}

gboolean
stk_source_check_address (const char *address, GError **error)
{
  g_autoptr (StkHostAddress) route = NULL;

  g_return_val_if_fail (address != NULL, FALSE);

  route = stk_host_address_parse (address, error);
  return route != NULL;
}

StkSource *
stk_source_new (const char *address, GHashTable *by_name, GError **error)
{
  StkHostAddress *route;
  StkSource *self;

  g_return_val_if_fail (address != NULL && by_name != NULL, NULL);

  route = stk_host_address_parse (address, error);
  if (route == NULL)
    return NULL;
  self = g_object_new (STK_TYPE_SOURCE, NULL);
  self->address = g_strdup (address);
  self->route = route;
  self->by_name = g_hash_table_ref (by_name);
  return self;
}

const char *
stk_source_get_address (StkSource *self)
{
  g_return_val_if_fail (STK_IS_SOURCE (self), NULL);

  return self->address;
}

StkHostState
stk_source_get_state (StkSource *self)
{
  StkHostState state;

  g_return_val_if_fail (STK_IS_SOURCE (self), STK_HOST_FAILED);

  state = self->search != NULL ? STK_HOST_CONNECTING : STK_HOST_FAILED;
  for (guint i = 0; i < self->hosts->len; i++)
    state = MIN (state, stk_host_get_state (self->hosts->pdata[i]));
  return state;
}

const GError *
stk_source_get_error (StkSource *self)
{
  const GError *error;

  g_return_val_if_fail (STK_IS_SOURCE (self), NULL);

  error = self->error;
  for (guint i = 0; error == NULL && i < self->hosts->len; i++)
    error = stk_host_get_error (self->hosts->pdata[i]);
  return error;
}

GPtrArray *
stk_source_get_hosts (StkSource *self)
{
  g_return_val_if_fail (STK_IS_SOURCE (self), NULL);

  return self->hosts;
}

static void
stk_source_finalize (GObject *object)
{
  StkSource *self = STK_SOURCE (object);

  g_free (self->address);
  stk_host_address_free (self->route);
  g_hash_table_unref (self->by_name);
  g_ptr_array_unref (self->hosts);
  g_clear_error (&self->error);
  g_clear_object (&self->launcher);
  G_OBJECT_CLASS (stk_source_parent_class)->finalize (object);
}

static void
stk_source_class_init (StkSourceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = stk_source_finalize;
  changed_signal = g_signal_new ("changed", STK_TYPE_SOURCE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  listed_signal = g_signal_new ("listed", STK_TYPE_SOURCE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void
stk_source_init (StkSource *self)
{
  self->hosts = g_ptr_array_new_with_free_func (g_object_unref);
}

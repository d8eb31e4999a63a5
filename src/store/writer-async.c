#include "store/writer-async.h"

#include "store/destination.h"

typedef struct
{
  char *parent;
  guint n_processes;
  StkCapture *capture;
  StkSpool *spool;
  gboolean keep_locals;
} Order;

static void
order_free (gpointer data)
{
  Order *self = data;

  g_free (self->parent);
  g_clear_pointer (&self->capture, stk_capture_unref);
  g_free (self);
}

static void
run_in_thread (Order order, GTaskThreadFunc work, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);

  g_task_set_task_data (task, g_memdup2 (&order, sizeof order), order_free);
  g_task_run_in_thread (task, work);
}

static void
check_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Order *order = data;
  GError *error = NULL;

  if (stk_destination_check (order->parent, order->n_processes, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
stk_destination_check_async (const char *parent, guint n_processes, GAsyncReadyCallback callback,
                             gpointer user_data)
{
  g_return_if_fail (parent != NULL);

  run_in_thread ((Order){ .parent = g_strdup (parent), .n_processes = n_processes },
                 check_in_thread, callback, user_data);
}

gboolean
stk_destination_check_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_TASK (result), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
write_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Order *order = data;
  GError *error = NULL;
  char *folder = stk_capture_write_spooled (order->capture, order->spool, order->parent,
                                            order->keep_locals, &error);

  if (folder != NULL)
    g_task_return_pointer (task, folder, g_free);
  else
    g_task_return_error (task, error);
}

void
stk_capture_write_async (StkCapture *self, const char *parent, gboolean keep_locals,
                         GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (self != NULL && parent != NULL);

  run_in_thread ((Order){ .parent = g_strdup (parent),
                          .capture = stk_capture_ref (self),
                          .keep_locals = keep_locals },
                 write_in_thread, callback, user_data);
}

void
stk_capture_write_spooled_async (StkCapture *self, StkSpool *spool, const char *parent,
                                 GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (self != NULL && parent != NULL);

  run_in_thread (
      (Order){ .parent = g_strdup (parent), .capture = stk_capture_ref (self), .spool = spool },
      write_in_thread, callback, user_data);
}

char *
stk_capture_write_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_TASK (result), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

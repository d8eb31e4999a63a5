#include "host/transport/command-batch.h"

#include "host/transport/cluster-command.h"

/* Each kubectl takes some 50 MB. */
#define MAX_RUNNING 16

typedef struct
{
  StkHostAddress *cluster;
  GPtrArray *commands;
  StkPrompt prompt;
  guint patience;
  GArray *answers;
  guint n_started;
  guint n_running;
} Batch;

typedef struct
{
  GTask *task;
  guint index;
} Pending;

static void
answer_clear (gpointer data)
{
  StkCommandAnswer *answer = data;

  g_strfreev (answer->lines);
  g_clear_error (&answer->error);
}

static void
batch_free (gpointer data)
{
  Batch *batch = data;

  stk_host_address_free (batch->cluster);
  g_ptr_array_unref (batch->commands);
  g_array_unref (batch->answers);
  g_free (batch);
}

static void start_more (GTask *task);

static void
on_answer (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autofree Pending *pending = user_data;
  g_autoptr (GTask) task = pending->task;
  Batch *batch = g_task_get_task_data (task);
  StkCommandAnswer *answer = &g_array_index (batch->answers, StkCommandAnswer, pending->index);

  answer->lines = stk_cluster_command_run_finish (result, &answer->error);
  batch->n_running--;
  start_more (task);
}

static void
start_more (GTask *task)
{
  Batch *batch = g_task_get_task_data (task);
  GCancellable *cancellable = g_task_get_cancellable (task);

  while (batch->n_started < batch->commands->len && batch->n_running < MAX_RUNNING
         && !g_cancellable_is_cancelled (cancellable))
    {
      Pending *pending = g_new (Pending, 1);

      *pending = (Pending){ g_object_ref (task), batch->n_started++ };
      batch->n_running++;
      stk_cluster_command_run_async (batch->cluster, batch->commands->pdata[pending->index],
                                     batch->prompt, batch->patience, cancellable, on_answer,
                                     pending);
    }
  if (batch->n_running == 0)
    g_task_return_pointer (task, g_array_ref (batch->answers), (GDestroyNotify) g_array_unref);
}

void
stk_command_batch_run_async (const StkHostAddress *cluster, GPtrArray *commands, StkPrompt prompt,
                             guint patience, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = NULL;
  Batch *batch;

  g_return_if_fail (cluster != NULL && commands != NULL);

  batch = g_new (Batch, 1);
  *batch = (Batch){ stk_host_address_copy (cluster), g_ptr_array_ref (commands), prompt, patience,
                    g_array_new (FALSE, TRUE, sizeof (StkCommandAnswer)) };
  g_array_set_clear_func (batch->answers, answer_clear);
  g_array_set_size (batch->answers, commands->len);

  task = g_task_new (NULL, cancellable, callback, user_data);
  g_task_set_source_tag (task, stk_command_batch_run_async);
  g_task_set_task_data (task, batch, batch_free);
  start_more (task);
}

GArray *
stk_command_batch_run_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_TASK (result), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

#include "host/fleet/task-group.h"

typedef struct
{
  guint n_pending;
  StkTaskGroupKind kind;
  GSourceOnceFunc before_return;
  gboolean any_succeeded;
  GError *error; /* the first */
  GSource *cancel_source;
  gboolean returned;
} Round;

static void
round_free (gpointer data)
{
  Round *round = data;

  g_clear_error (&round->error);
  g_source_destroy (round->cancel_source);
  g_source_unref (round->cancel_source);
  g_free (round);
}

static gboolean
on_round_cancelled (GCancellable *cancellable, gpointer user_data)
{
  g_autoptr (GTask) task = g_object_ref (user_data);
  Round *round = g_task_get_task_data (task);

  if (!round->returned)
    round->returned = g_task_return_error_if_cancelled (task);
  return G_SOURCE_REMOVE;
}

GTask *
stk_task_group_new (gpointer source, StkTaskGroupKind kind, GSourceOnceFunc before_return,
                    GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (source, cancellable, callback, user_data);
  Round *round = g_new0 (Round, 1);

  round->n_pending = 1;
  round->kind = kind;
  round->before_return = before_return;
  round->cancel_source = g_cancellable_source_new (cancellable);
  g_source_set_callback (round->cancel_source, G_SOURCE_FUNC (on_round_cancelled), task, NULL);
  g_source_attach (round->cancel_source, NULL);
  g_task_set_task_data (task, round, round_free);
  return task;
}

GTask *
stk_task_group_add_step (GTask *task)
{
  g_return_val_if_fail (G_IS_TASK (task), NULL);

  ((Round *) g_task_get_task_data (task))->n_pending++;
  return g_object_ref (task);
}

void
stk_task_group_end_step (GTask *task, gboolean succeeded, const GError *error)
{
  Round *round;

  g_return_if_fail (G_IS_TASK (task));

  round = g_task_get_task_data (task);
  round->any_succeeded |= succeeded;
  if (error != NULL && round->error == NULL)
    round->error = g_error_copy (error);
  if (--round->n_pending == 0 && !round->returned)
    {
      round->returned = TRUE;
      round->before_return (g_task_get_source_object (task));
      if (round->error == NULL || (round->kind == STK_TASK_GROUP_NEEDS_ANY && round->any_succeeded))
        g_task_return_boolean (task, TRUE);
      else
        g_task_return_error (task, g_steal_pointer (&round->error));
    }
  g_object_unref (task);
}

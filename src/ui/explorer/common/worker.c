#include "ui/explorer/common/worker.h"

struct StkWorker
{
  const StkJobKind *kind;
  gpointer owner;
  gpointer running;
  gpointer waiting;
  gboolean superseded;
};

static void start_waiting (StkWorker *self);

static void
run_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  StkWorker *self = data;

  self->kind->run (self->running);
  g_task_return_boolean (task, TRUE);
}

static void
done_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  StkWorker *self = data;

  if (!self->superseded)
    self->kind->finish (self->running, self->owner);
  g_clear_pointer (&self->running, self->kind->free);
  start_waiting (self);
  g_rc_box_release (self);
}

static void
start_waiting (StkWorker *self)
{
  if (self->running != NULL || self->waiting == NULL)
    return;

  g_autoptr (GTask) task = g_task_new (NULL, NULL, done_cb, g_rc_box_acquire (self));

  self->running = g_steal_pointer (&self->waiting);
  self->superseded = FALSE;
  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, run_thread);
}

StkWorker *
stk_worker_new (const StkJobKind *kind, gpointer owner)
{
  StkWorker *self = g_rc_box_new0 (StkWorker);

  self->kind = kind;
  self->owner = owner;
  return self;
}

void
stk_worker_free (StkWorker *self)
{
  g_return_if_fail (self != NULL);

  stk_worker_submit (self, NULL);
  g_rc_box_release (self);
}

void
stk_worker_submit (StkWorker *self, gpointer job)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->waiting, self->kind->free);
  self->waiting = job;
  self->superseded = TRUE;
  start_waiting (self);
}

#include "capture/ancestor.h"

#include "capture/describe.h"
#include "capture/rate.h"

typedef struct
{
  StkDraftProcess *first; /* the record is named for it */
  StkAttempt *attempt;
} Run;

struct StkAncestor
{
  StkFleet *fleet;
  int command;
  StkRecordOptions options;
  GCancellable *stop;
  GPtrArray *processes; /* StkDraftProcess */
  GArray *runs;
  gboolean running;
  guint n_covered; /* of `processes`: those that were there when the latest run began */
  GTask *task;     /* NULL until it is closed */
};

static void
clear_run (gpointer data)
{
  g_clear_pointer (&((Run *) data)->attempt, stk_attempt_free);
}

static void
ancestor_free (gpointer data)
{
  StkAncestor *self = data;

  g_object_unref (self->fleet);
  g_object_unref (self->stop);
  g_ptr_array_unref (self->processes);
  g_array_unref (self->runs);
  g_free (self);
}

static StkProcess *
find_listed (const StkAncestor *self, int pid)
{
  GPtrArray *listed = stk_host_get_processes (stk_fleet_get_local (self->fleet));

  for (guint i = 0; listed != NULL && i < listed->len; i++)
    if (((StkProcess *) listed->pdata[i])->pid == pid)
      return listed->pdata[i];
  return NULL;
}

static void
read_pids (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const StkAncestor *self = data;
  GHashTable *sampled = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->runs->len; i++)
    {
      g_autoptr (StkProfile)
          profile = stk_attempt_read_record (g_array_index (self->runs, Run, i).attempt);

      for (guint j = 0; profile != NULL && j < profile->threads->len; j++)
        g_hash_table_add (
            sampled,
            GINT_TO_POINTER (
                stk_profile_process (profile, stk_profile_thread (profile, j)->process)->pid));
    }
  g_task_return_pointer (task, sampled, (GDestroyNotify) g_hash_table_unref);
}

static void
pids_read_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  g_autoptr (GHashTable) sampled = g_task_propagate_pointer (G_TASK (result), NULL);
  const StkAncestor *self = g_task_get_task_data (task);
  const StkJudgement *latest = NULL;
  guint next_run = 0;

  for (guint i = 0; i < self->processes->len; i++)
    {
      StkDraftProcess *process = self->processes->pdata[i];
      const Run *run = next_run < self->runs->len ? &g_array_index (self->runs, Run, next_run)
                                                  : NULL;
      gboolean exited = process->facts->exited;

      g_clear_pointer (&process->record, g_bytes_unref);
      if (run != NULL && run->first == process)
        {
          latest = &run->attempt->verdict;
          process->facts->errors = latest->errors;
          if (stk_outcome_is_success (latest->outcome))
            process->record = g_bytes_ref (run->attempt->run->data);
          next_run++;
        }
      if (g_hash_table_contains (sampled, GINT_TO_POINTER (process->facts->pid)))
        stk_describe_outcome (process->facts, STK_OUTCOME_OK, NULL);
      else if (latest != NULL && !stk_outcome_is_success (latest->outcome))
        stk_describe_outcome (process->facts, latest->outcome, latest->detail);
      else
        stk_describe_outcome (process->facts, STK_OUTCOME_NO_SAMPLES, NULL);
      process->facts->exited = exited;
    }
  g_task_return_boolean (task, TRUE);
}

static void advance (StkAncestor *self);

static void
recorded_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  StkAncestor *self = data;

  g_array_index (self->runs, Run, self->runs->len - 1).attempt = stk_attempt_finish (result);
  self->running = FALSE;
  advance (self);
}

static void
advance (StkAncestor *self)
{
  StkProcess *command = find_listed (self, self->command);

  if (self->running)
    return;
  if (self->task != NULL)
    {
      g_autoptr (GTask) reading = g_task_new (NULL, NULL, pids_read_cb, self->task);

      g_task_set_task_data (reading, self, NULL);
      g_task_run_in_thread (reading, read_pids);
      return;
    }
  while (command != NULL && !self->running && self->n_covered < self->processes->len)
    {
      Run run = { self->processes->pdata[self->n_covered++] };

      if (run.first->facts->exited || find_listed (self, run.first->facts->pid) == NULL)
        continue;
      g_array_append_val (self->runs, run);
      self->running = TRUE;
      self->n_covered = self->processes->len;
      stk_attempt_record_async (self->fleet, command, &self->options, STK_RUN_SUBPROCESSES, NULL,
                                self->stop, recorded_cb, self);
    }
}

StkAncestor *
stk_ancestor_new (StkFleet *fleet, int command, const StkRecordOptions *options, GCancellable *stop)
{
  StkAncestor *self = g_new0 (StkAncestor, 1);

  self->fleet = g_object_ref (fleet);
  self->command = command;
  self->options = *options;
  self->options.rate = stk_rate_choose (options, NULL, 0);
  self->stop = g_object_ref (stop);
  self->processes = g_ptr_array_new ();
  self->runs = g_array_new (FALSE, FALSE, sizeof (Run));
  g_array_set_clear_func (self->runs, clear_run);
  return self;
}

void
stk_ancestor_add (StkAncestor *self, StkDraftProcess *draft)
{
  g_ptr_array_add (self->processes, draft);
  advance (self);
}

void
stk_ancestor_close_async (StkAncestor *self, GAsyncReadyCallback callback, gpointer user_data)
{
  self->task = g_task_new (NULL, NULL, callback, user_data);
  g_task_set_task_data (self->task, self, ancestor_free);
  advance (self);
}

#include "capture/stacks.h"

#include "capture/describe.h"
#include "capture/failures.h"

typedef struct
{
  StkFleet *fleet;
  StkTargets *targets;
  StkEvidence *evidence;
  guint n_pending;
} Round;

typedef struct
{
  GTask *task;
  StkSubject *subject;
} Turn;

static void
round_free (gpointer data)
{
  Round *self = data;

  g_object_unref (self->fleet);
  stk_targets_unref (self->targets);
  stk_evidence_unref (self->evidence);
  g_free (self);
}

static void
finish (GTask *task)
{
  Round *round = g_task_get_task_data (task);
  StkEvidence *evidence = round->evidence;
  g_autoptr (GPtrArray) processes = g_ptr_array_new ();
  GError *error = NULL;

  stk_describe_end (evidence->recording, round->fleet, round->targets);
  for (guint i = 0; i < evidence->subjects->len; i++)
    g_ptr_array_add (processes, stk_evidence_subject (evidence, i)->facts);
  if (stk_failures_check (evidence->recording, processes, &error))
    g_task_return_pointer (task, stk_evidence_ref (evidence), (GDestroyNotify) stk_evidence_unref);
  else
    g_task_return_error (task, error);
}

static void
dumped_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Turn *turn = data;
  g_autoptr (GTask) task = turn->task;
  g_autoptr (StkAttempt) attempt = stk_attempt_finish (result);
  Round *round = g_task_get_task_data (task);

  stk_describe_outcome (turn->subject->facts, attempt->verdict.outcome, attempt->verdict.detail);
  turn->subject->dump = g_steal_pointer (&attempt->dump);
  if (--round->n_pending == 0)
    finish (task);
}

void
stk_stacks_take_async (StkFleet *fleet, StkTargets *targets, StkStacksFlags flags,
                       GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  StkRunFlags run_flags = (flags & STK_STACKS_NATIVE ? STK_RUN_NATIVE : 0)
                          | (flags & STK_STACKS_LOCALS ? STK_RUN_LOCALS : 0);
  g_autoptr (GTask) task = NULL;
  GError *error = NULL;
  StkRecordingFacts *recording;
  Round *round;

  g_return_if_fail (targets->processes->len > 0);

  task = g_task_new (NULL, cancellable, callback, user_data);
  if (!stk_attempt_check_py_spy (fleet, targets->processes, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  round = g_new0 (Round, 1);
  round->fleet = g_object_ref (fleet);
  round->targets = stk_targets_ref (targets);
  round->evidence = stk_evidence_new (STK_UNIT_SAMPLES);
  round->n_pending = targets->processes->len;
  g_task_set_task_data (task, round, round_free);

  recording = stk_describe_recording ("dump", targets->name, NULL);
  recording->native = recording->blocking = (flags & STK_STACKS_NATIVE) != 0;
  stk_recording_facts_free (round->evidence->recording);
  round->evidence->recording = recording;

  for (guint i = 0; i < targets->processes->len; i++)
    {
      StkProcess *process = targets->processes->pdata[i];
      g_autofree char *label = stk_process_dup_label (process);
      Turn *turn = g_new (Turn, 1);

      turn->task = g_object_ref (task);
      turn->subject = stk_evidence_add_subject (round->evidence, stk_describe_process (process),
                                                label);
      stk_attempt_dump_async (fleet, process, run_flags, cancellable, dumped_cb, turn);
    }
}

StkEvidence *
stk_stacks_take_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

#include "capture/ledger-async.h"

#include "capture/describe.h"

typedef struct
{
  StkLedger *ledger;
  guint process;
  double end;
  StkAttempt *attempt;
} Entry;

static void
entry_free (gpointer data)
{
  Entry *self = data;

  stk_ledger_unref (self->ledger);
  stk_attempt_free (self->attempt);
  g_free (self);
}

static void
enter_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Entry *entry = data;
  StkFacts *measured = stk_facts_new (-1);

  stk_describe_attempt (measured, entry->attempt);
  stk_ledger_add (entry->ledger, entry->process, entry->end,
                  stk_attempt_read_record (entry->attempt), measured);
  g_task_return_boolean (task, TRUE);
}

void
stk_ledger_enter_async (StkLedger *self, guint process, double end, StkAttempt *attempt,
                        GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  Entry entry = { stk_ledger_ref (self), process, end, attempt };

  g_task_set_task_data (task, g_memdup2 (&entry, sizeof entry), entry_free);
  g_task_run_in_thread (task, enter_in_thread);
}

gboolean
stk_ledger_enter_finish (GAsyncResult *result)
{
  return g_task_propagate_boolean (G_TASK (result), NULL);
}

typedef struct
{
  StkLedger *ledger;
  double window;
  StkEvidence *evidence;
} Gathering;

static void
gather_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_autofree Gathering *gathering = data;

  stk_ledger_fill (gathering->ledger, gathering->window, gathering->evidence);
  stk_ledger_unref (gathering->ledger);
  g_task_return_pointer (task, gathering->evidence, (GDestroyNotify) stk_evidence_unref);
}

void
stk_ledger_gather_async (StkLedger *self, double window, StkEvidence *evidence,
                         GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);
  Gathering gathering = { stk_ledger_ref (self), window, stk_evidence_ref (evidence) };

  g_task_set_task_data (task, g_memdup2 (&gathering, sizeof gathering), NULL);
  g_task_run_in_thread (task, gather_in_thread);
}

StkEvidence *
stk_ledger_gather_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}

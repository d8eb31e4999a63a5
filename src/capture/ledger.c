#include "capture/ledger.h"

/* A server may start a thread for each request. Past this many, new ones count as one. */
#define MAX_THREADS 256

typedef struct
{
  double end;
  StkProfile *profile; /* may be NULL */
  StkFacts *measured;
} Slice;

typedef struct
{
  Slice sum;
  GQueue recent; /* Slice, oldest first */
} Account;

struct StkLedger
{
  GMutex mutex;
  double max_window;
  double latest;
  guint n_accounts;
  Account *accounts;
};

static void
slice_clear (Slice *self)
{
  g_clear_pointer (&self->profile, stk_profile_unref);
  stk_facts_free (self->measured);
}

static void
slice_free (gpointer self)
{
  slice_clear (self);
  g_free (self);
}

StkLedger *
stk_ledger_new (guint n_processes, double max_window)
{
  StkLedger *self = g_atomic_rc_box_new0 (StkLedger);

  g_mutex_init (&self->mutex);
  self->max_window = max_window;
  self->n_accounts = n_processes;
  self->accounts = g_new0 (Account, n_processes);
  for (guint i = 0; i < n_processes; i++)
    {
      Slice *sum = &self->accounts[i].sum;

      sum->measured = stk_facts_new (-1);
      sum->profile = stk_profile_new (STK_UNIT_SAMPLES);
      stk_profile_add_process (sum->profile, NULL, -1, -1, NULL);
    }
  return self;
}

StkLedger *
stk_ledger_ref (StkLedger *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_ledger (gpointer data)
{
  StkLedger *self = data;

  for (guint i = 0; i < self->n_accounts; i++)
    {
      slice_clear (&self->accounts[i].sum);
      g_queue_clear_full (&self->accounts[i].recent, slice_free);
    }
  g_free (self->accounts);
  g_mutex_clear (&self->mutex);
}

void
stk_ledger_unref (StkLedger *self)
{
  g_atomic_rc_box_release_full (self, clear_ledger);
}

/* A negative number is unknown. */
#define ADD_KNOWN(sum, part, member)                                                               \
  ((sum)->member = (part)->member < 0 ? (sum)->member : MAX ((sum)->member, 0) + (part)->member)

static void
add_thread_facts (StkFacts *sum, const StkThreadFacts *part)
{
  StkThreadFacts *thread = (StkThreadFacts *) stk_facts_find_thread (sum, part->tid);

  if (thread == NULL && sum->threads->len >= MAX_THREADS)
    return;
  if (thread == NULL)
    {
      thread = stk_facts_add_thread (sum, part->tid);
      thread->namespace_tid = part->namespace_tid;
      thread->name = g_strdup (part->name);
    }
  ADD_KNOWN (thread, part, cpu_seconds);
  ADD_KNOWN (thread, part, runqueue_seconds);
  ADD_KNOWN (thread, part, voluntary_switches);
  ADD_KNOWN (thread, part, involuntary_switches);
  g_free (thread->state);
  g_free (thread->wchan);
  thread->state = g_strdup (part->state);
  thread->wchan = g_strdup (part->wchan);
}

static void
add_facts (StkFacts *sum, const StkFacts *part)
{
  ADD_KNOWN (sum, part, seconds);
  ADD_KNOWN (sum, part, samples);
  ADD_KNOWN (sum, part, errors);
  for (guint i = 0; i < part->threads->len; i++)
    add_thread_facts (sum, &g_array_index (part->threads, StkThreadFacts, i));
}

static gboolean
has_thread (const StkProfile *profile, const StkThread *wanted)
{
  for (guint i = 0; i < profile->threads->len; i++)
    if (stk_profile_thread (profile, i)->tid == wanted->tid
        && g_str_equal (stk_profile_thread (profile, i)->name, wanted->name))
      return TRUE;
  return FALSE;
}

static void
lump_new_threads (StkProfile *slice, const StkProfile *sum)
{
  for (guint i = 0; i < slice->threads->len; i++)
    {
      StkThread *thread = stk_profile_thread (slice, i);

      if (has_thread (sum, thread))
        continue;
      thread->tid = -1;
      thread->name = "";
    }
}

static StkMerge
joining (void)
{
  StkMerge how = STK_MERGE_INIT;

  how.process = 0;
  how.join_threads = TRUE;
  how.drop_order = TRUE;
  return how;
}

void
stk_ledger_add (StkLedger *self, guint process, double end, StkProfile *profile, StkFacts *measured)
{
  Account *account = &self->accounts[process];
  Slice slice = { end, profile, measured };
  StkMerge how = joining ();

  g_mutex_lock (&self->mutex);
  if (profile != NULL && account->sum.profile->threads->len >= MAX_THREADS)
    lump_new_threads (profile, account->sum.profile);
  if (profile != NULL)
    stk_profile_merge (account->sum.profile, profile, &how);
  add_facts (account->sum.measured, measured);

  self->latest = MAX (self->latest, end);
  g_queue_push_tail (&account->recent, g_memdup2 (&slice, sizeof slice));
  while (((Slice *) account->recent.head->data)->end < end - self->max_window)
    slice_free (g_queue_pop_head (&account->recent));
  g_mutex_unlock (&self->mutex);
}

static void
fill_from (const Slice *slice, StkEvidence *evidence, StkSubject *subject)
{
  StkMerge how = joining ();

  if (slice->profile != NULL)
    stk_evidence_add_profile (evidence, subject, slice->profile, &how);
  add_facts (subject->facts, slice->measured);
}

void
stk_ledger_fill (StkLedger *self, double window, StkEvidence *evidence)
{
  g_mutex_lock (&self->mutex);
  for (guint i = 0; i < self->n_accounts; i++)
    {
      StkSubject *subject = stk_evidence_subject (evidence, i);

      if (window <= 0)
        fill_from (&self->accounts[i].sum, evidence, subject);
      for (GList *link = self->accounts[i].recent.head; window > 0 && link != NULL;
           link = link->next)
        if (((Slice *) link->data)->end > self->latest - window)
          fill_from (link->data, evidence, subject);
    }
  g_mutex_unlock (&self->mutex);
}

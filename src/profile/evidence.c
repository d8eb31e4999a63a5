#include "profile/evidence.h"

static void
free_subject (gpointer data)
{
  StkSubject *subject = data;

  stk_facts_free (subject->facts);
  g_array_unref (subject->threads);
  g_clear_pointer (&subject->dump, stk_dump_free);
  g_clear_pointer (&subject->start_dump, stk_dump_free);
  g_free (subject->source);
  g_free (subject->svg);
  g_free (subject);
}

static StkSubject *
append_subject (StkEvidence *self, StkFacts *facts)
{
  StkSubject *subject = g_new0 (StkSubject, 1);

  subject->index = self->subjects->len;
  subject->facts = facts;
  subject->threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_ptr_array_add (self->subjects, subject);
  return subject;
}

/* Gives new processes of the profile a subject, and the threads from `first_thread` to theirs. */
static void
catch_up (StkEvidence *self, guint32 first_thread)
{
  while (self->subjects->len < self->profile->processes->len)
    {
      const StkProfileProcess *process = stk_profile_process (self->profile, self->subjects->len);
      StkFacts *facts = stk_facts_new (process->pid);

      facts->host = g_strdup (process->host);
      facts->rank = process->rank;
      facts->role = process->rank >= 0 ? STK_ROLE_RANK : STK_ROLE_UNKNOWN;
      append_subject (self, facts);
    }
  for (guint32 id = first_thread; id < self->profile->threads->len; id++)
    {
      const StkThread *thread = stk_profile_thread (self->profile, id);
      StkSubject *subject = stk_evidence_subject (self, thread->process);

      g_array_append_val (subject->threads, id);
      subject->total += thread->total;
    }
}

StkEvidence *
stk_evidence_new_for_profile (StkProfile *profile)
{
  StkEvidence *self = g_atomic_rc_box_new0 (StkEvidence);

  self->recording = stk_recording_facts_new ();
  self->profile = profile;
  self->subjects = g_ptr_array_new_with_free_func (free_subject);
  catch_up (self, 0);
  return self;
}

StkEvidence *
stk_evidence_new (StkUnit unit)
{
  return stk_evidence_new_for_profile (stk_profile_new (unit));
}

static void
clear_evidence (gpointer data)
{
  StkEvidence *self = data;

  stk_recording_facts_free (self->recording);
  stk_profile_unref (self->profile);
  g_ptr_array_unref (self->subjects);
}

StkEvidence *
stk_evidence_ref (StkEvidence *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
stk_evidence_unref (StkEvidence *self)
{
  g_atomic_rc_box_release_full (self, clear_evidence);
}

StkSubject *
stk_evidence_add_subject (StkEvidence *self, StkFacts *facts, const char *label)
{
  stk_profile_add_process (self->profile, facts->host, facts->pid, facts->rank, label);
  return append_subject (self, facts);
}

void
stk_evidence_add_profile (StkEvidence *self, StkSubject *subject, const StkProfile *profile,
                          const StkMerge *how)
{
  StkMerge into_subject = how != NULL ? *how : (StkMerge) STK_MERGE_INIT;
  guint32 first_thread = self->profile->threads->len;

  into_subject.process = subject->index;
  stk_profile_merge (self->profile, profile, &into_subject);
  catch_up (self, first_thread);

  /* Joined threads have grown too. */
  subject->total = 0;
  for (guint i = 0; i < subject->threads->len; i++)
    subject->total +=
        stk_profile_thread (self->profile, g_array_index (subject->threads, guint32, i))->total;
}

void
stk_evidence_add_processes (StkEvidence *self, const StkProfile *profile, const StkMerge *how)
{
  StkMerge as_they_are = how != NULL ? *how : (StkMerge) STK_MERGE_INIT;
  guint32 first_thread = self->profile->threads->len;

  as_they_are.process = STK_NONE;
  stk_profile_merge (self->profile, profile, &as_they_are);
  catch_up (self, first_thread);
}

StkMode
stk_evidence_get_mode (const StkEvidence *self)
{
  StkMode mode = self->recording->mode;

  for (guint32 i = 0; mode == STK_MODE_UNKNOWN && i < self->subjects->len; i++)
    mode = stk_evidence_subject (self, i)->facts->mode;
  return mode;
}

gboolean
stk_evidence_modes_agree (const StkEvidence *self, const StkEvidence *other)
{
  StkMode first, second;

  g_return_val_if_fail (self != NULL && other != NULL, FALSE);

  first = stk_evidence_get_mode (self);
  second = stk_evidence_get_mode (other);
  return first == second || first == STK_MODE_UNKNOWN || second == STK_MODE_UNKNOWN;
}

#include "report/writer.h"

static void
free_process (gpointer data)
{
  StkDraftProcess *process = data;

  stk_facts_free (process->facts);
  g_bytes_unref (process->record);
  g_bytes_unref (process->start_dump);
  g_bytes_unref (process->dump);
  g_free (process);
}

StkDraft *
stk_draft_new (StkRecordingFacts *recording)
{
  StkDraft *self = g_atomic_rc_box_new0 (StkDraft);

  self->recording = recording;
  self->processes = g_ptr_array_new_with_free_func (free_process);
  return self;
}

StkDraft *
stk_draft_new_for_evidence (StkEvidence *evidence)
{
  StkDraft *self = stk_draft_new (NULL);

  self->evidence = stk_evidence_ref (evidence);
  return self;
}

StkDraftProcess *
stk_draft_add_process (StkDraft *self, StkFacts *facts)
{
  StkDraftProcess *process = g_new0 (StkDraftProcess, 1);

  process->facts = facts;
  g_ptr_array_add (self->processes, process);
  return process;
}

static void
clear_draft (gpointer data)
{
  StkDraft *self = data;

  g_clear_pointer (&self->recording, stk_recording_facts_free);
  g_clear_pointer (&self->evidence, stk_evidence_unref);
  g_ptr_array_unref (self->processes);
}

StkDraft *
stk_draft_ref (StkDraft *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
stk_draft_unref (StkDraft *self)
{
  g_atomic_rc_box_release_full (self, clear_draft);
}

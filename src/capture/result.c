#include "capture/result.h"

#include "capture/failures.h"
#include "capture/save.h"

char *
stk_result_dup_failures (const StkEvidence *evidence)
{
  g_autoptr (GPtrArray) processes = g_ptr_array_new ();

  for (guint i = 0; i < evidence->subjects->len; i++)
    g_ptr_array_add (processes, stk_evidence_subject (evidence, i)->facts);
  return stk_failures_describe (evidence->recording, processes);
}

void
stk_result_save_async (StkEvidence *evidence, const char *parent, gboolean keep_locals,
                       GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (StkDraft) draft = stk_draft_new_for_evidence (evidence);

  draft->keep_locals = keep_locals;
  stk_save_async (draft, parent, callback, user_data);
}

char *
stk_result_save_finish (GAsyncResult *result, GError **error)
{
  return stk_save_finish (result, error);
}

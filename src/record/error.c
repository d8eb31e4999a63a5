#include "record/error.h"

#include "analysis/summary/failures.h"

G_DEFINE_QUARK (stk_record_error, stk_record_error)

gboolean
stk_record_check_any_read (const StkCapture *capture, GError **error)
{
  StkRecordError code = STK_RECORD_ERROR_NOTHING_READ;
  g_autofree char *lines = NULL;

  g_return_val_if_fail (capture != NULL, FALSE);

  for (guint i = 0; i < capture->processes->len; i++)
    {
      StkOutcome outcome = stk_capture_process (capture, i)->outcome;

      if (stk_outcome_was_read (outcome))
        return TRUE;
      if (outcome == STK_OUTCOME_PERMISSION_DENIED)
        code = STK_RECORD_ERROR_NOT_PERMITTED;
    }
  lines = stk_failures_describe (capture);
  g_set_error_literal (error, STK_RECORD_ERROR, (int) code, lines);
  return FALSE;
}

#include "config.h"

#include "ui/recording/conclusion.h"

#include "store/error.h"
#include "store/open.h"

#include <glib/gi18n.h>

static gboolean
any_process_failed (StkRecording *recording)
{
  for (guint i = 0; i < stk_recording_get_n_processes (recording); i++)
    if (stk_recording_get_progress (recording, i)->message != NULL)
      return TRUE;
  return FALSE;
}

StkConclusion
stk_conclude_failure (StkRecording *recording, const GError *error)
{
  g_return_val_if_fail (STK_IS_RECORDING (recording), (StkConclusion){ 0 });

  gboolean rows_tell = any_process_failed (recording);

  if (stk_recording_is_unsaved (recording))
    return (StkConclusion){ _ ("Could Not Save the Report"), error->message, _ ("_Save Elsewhere…"),
                            STK_NEXT_SAVE_ELSEWHERE, TRUE };
  if (g_error_matches (error, STK_REPORT_ERROR, STK_REPORT_ERROR_DESTINATION))
    return (StkConclusion){ _ ("Cannot Save Reports There"), error->message,
                            _ ("_Choose Another Folder…"), STK_NEXT_CHOOSE_FOLDER };
  return (StkConclusion){ _ ("Nothing Was Recorded"),
                          rows_tell ? _ ("No process could be sampled.") : error->message,
                          _ ("_Go Back"), STK_NEXT_GO_BACK, rows_tell };
}

StkConclusion
stk_conclude_command (const char *end)
{
  return (StkConclusion){ _ ("Recording Finished"), end, _ ("_Show Report"), STK_NEXT_SHOW_REPORT };
}

#include "config.h"

#include "store/facts.h"

#include "model/info-json.h"
#include "store/masking.h"

gboolean
stk_capture_spans_hosts (const StkCapture *capture)
{
  g_return_val_if_fail (capture != NULL, FALSE);

  for (guint i = 1; i < capture->processes->len; i++)
    if (g_strcmp0 (stk_capture_process (capture, i)->info->host,
                   stk_capture_process (capture, 0)->info->host)
        != 0)
      return TRUE;
  return capture->recording->hosts->len > 1;
}

char *
stk_facts_dup_recording (const StkCapture *capture, char **name)
{
  g_return_val_if_fail (capture != NULL, NULL);

  /* The capture stays as it is, so what gets masked is copied. */
  StkRecordingInfo recording = *capture->recording;
  char *text;

  recording.stakeout_version = STK_VERSION;
  recording.name = g_strdup (recording.name);
  recording.command = g_strdupv (recording.command);
  stk_mask_recording (&recording, capture->processes);
  text = stk_recording_info_to_json (&recording);
  *name = recording.name;
  g_strfreev (recording.command);
  return text;
}

char *
stk_facts_dup_process (const StkCapture *capture, const StkRecordedProcess *process)
{
  g_return_val_if_fail (capture != NULL && process != NULL, NULL);

  g_autoptr (StkRecordedProcess) masked = stk_recorded_process_copy_facts (process);

  stk_mask_process (masked, capture->recording->save_arguments);
  return stk_recorded_process_to_json (masked);
}

gint64
stk_facts_get_timestamp (const StkCapture *capture)
{
  g_return_val_if_fail (capture != NULL, 0);

  GDateTime *started = capture->recording->started;

  return started != NULL ? g_date_time_to_unix (started) : g_get_real_time () / G_USEC_PER_SEC;
}

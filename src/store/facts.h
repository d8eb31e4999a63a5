/* The files in a folder's "facts", with secrets masked. */
#pragma once

#include "model/capture.h"

/* Whether its files go into a subfolder for each host. */
gboolean stk_capture_spans_hosts (const StkCapture *capture);

/* The text of STK_RECORDING_FILE. `name` is set to what the folder is named after. */
char *stk_facts_dup_recording (const StkCapture *capture, char **name);
char *stk_facts_dup_process (const StkCapture *capture, const StkRecordedProcess *process);

/* The time in the folder's name. */
gint64 stk_facts_get_timestamp (const StkCapture *capture);

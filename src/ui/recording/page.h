/* Runs a recording and shows its progress. It then gives its place to the report, or says what
 * failed and offers the way on. A command's page stays, for the sake of its output. */
#pragma once

#include "record/recording.h"

#include <adwaita.h>

#define STK_TYPE_RECORDING_PAGE (stk_recording_page_get_type ())
G_DECLARE_FINAL_TYPE (StkRecordingPage, stk_recording_page, STK, RECORDING_PAGE, AdwBin)

/* Starts `recording` when it is put into a window. With `baseline`, a report folder, the result is
 * shown compared with that. */
GtkWidget *stk_recording_page_new (StkRecording *recording, GFile *baseline);

void stk_recording_page_stop (StkRecordingPage *self);

/* Whether samples would be lost with the page. */
gboolean stk_recording_page_is_busy (StkRecordingPage *self);

/* For a busy page: asks the user, and if they agree leaves the page or closes the window. */
void stk_recording_page_ask_to_leave (StkRecordingPage *self, gboolean quit);

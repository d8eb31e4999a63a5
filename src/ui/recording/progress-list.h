/* A row for each process of a recording: how far it is, or what went wrong. */
#pragma once

#include "record/recording.h"

#include <adwaita.h>

#define STK_TYPE_PROGRESS_LIST (stk_progress_list_get_type ())
G_DECLARE_FINAL_TYPE (StkProgressList, stk_progress_list, STK, PROGRESS_LIST, AdwBin)

GtkWidget *stk_progress_list_new (StkRecording *recording);
void stk_progress_list_update (StkProgressList *self);

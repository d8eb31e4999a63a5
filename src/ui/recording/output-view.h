/* What a recorded command prints, following its end. */
#pragma once

#include "record/recording.h"

#include <gtk/gtk.h>

GtkWidget *stk_output_view_new (StkRecording *recording);

/* "Keep Watching": a watch that belongs to the window, so that it goes on when the live page is
 * left. It saves into the reports folder, and sends a notification for each report. */
#pragma once

#include "host/fleet/fleet.h"
#include "record/targets.h"

#include <gtk/gtk.h>

/* Targets that begin with the same process share one watch. */
gboolean stk_keep_watching_get (GtkWidget *window, const StkTargets *targets);
void stk_keep_watching_set (GtkWidget *window, StkFleet *fleet, StkTargets *targets,
                            gboolean watching);

/* The result page of `after`, opened on its comparison with `before`. */
#pragma once

#include "report/report.h"

#include <gtk/gtk.h>

/* Takes a reference to each report. */
GtkWidget *stk_compare_page_new (StkReport *before, StkReport *after);

/* The result page of `after`, opened on its comparison with `before`. */
#pragma once

#include "analysis/summary/report.h"

#include <gtk/gtk.h>

/* Takes a reference to each report. */
GtkWidget *stk_compare_page_new (StkReport *before, StkReport *after);

/* Says over `parent`'s window what is missing from a damaged side of a comparison. */
void stk_compare_warn_if_partial (GtkWidget *parent, const StkReport *side);

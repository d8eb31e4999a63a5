/* The views of a result. Each follows the exploration while it is on screen, and may activate the
 * page's action page.show with the name of another view. */
#pragma once

#include "export/report-diff.h"
#include "ui/explorer/exploration.h"

/* The verdict, with its cost, its picture, its line of source and the next step. It is about the
 * whole report, whatever is chosen. */
GtkWidget *stk_answer_pane_new (StkExploration *exploration);

/* The flame graph, with the hottest functions beside it. */
GtkWidget *stk_flame_pane_new (StkExploration *exploration);

/* The table of functions, with the callers and callees of the selected one. */
GtkWidget *stk_functions_pane_new (StkExploration *exploration);

GtkWidget *stk_call_tree_new (StkExploration *exploration);

/* The selected function's file, with each line's share in the margin. */
GtkWidget *stk_source_pane_new (StkExploration *exploration);

GtkWidget *stk_timeline_pane_new (StkExploration *exploration);

/* The heat map of processes and functions, and a table of all threads. */
GtkWidget *stk_overview_new (StkExploration *exploration);

/* The chosen processes against the others, or against another report. */
GtkWidget *stk_compare_pane_new (StkExploration *exploration);
void stk_compare_pane_set_baseline (GtkWidget *pane, StkReport *baseline);

/* NULL while it shows no comparison. */
StkReportDiff *stk_compare_pane_get_diff (GtkWidget *pane);

/* The SVG file of the first chosen process, as librsvg draws it. */
GtkWidget *stk_svg_pane_new (StkExploration *exploration);

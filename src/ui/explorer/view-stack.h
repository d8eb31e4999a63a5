/* Fills a stack with the views that a report has data for. Each is built when it is first shown. */
#pragma once

#include "ui/explorer/exploration.h"
#include "ui/explorer/view-tabs.h"

/* `tabs` then lists the views and follows the stack. */
void stk_view_stack_fill (GtkStack *stack, StkViewTabs *tabs, StkExploration *exploration);

/* Returns the view, or NULL if the report has none of that name. */
GtkWidget *stk_view_stack_show (GtkStack *stack, const char *name);

gboolean stk_view_stack_focus (GtkStack *stack);

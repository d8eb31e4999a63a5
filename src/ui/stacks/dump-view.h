/* The dumps of a set of processes, with identical stacks merged and the odd ones first, then their
 * suspended tasks. It scrolls by itself.
 *
 * Signal "frame-activated" (const StkDumpFrame *frame). */
#pragma once

#include "analysis/summary/report.h"

#include <adwaita.h>

#define STK_TYPE_DUMP_VIEW (stk_dump_view_get_type ())
G_DECLARE_FINAL_TYPE (StkDumpView, stk_dump_view, STK, DUMP_VIEW, AdwBin)

GtkWidget *stk_dump_view_new (StkReport *report);

/* Analyses it, and shows the verdict over the stacks. */
void stk_dump_view_set_capture (StkDumpView *self, StkCapture *capture);

/* Shows only the groups that hold `text`. NULL or "" shows all. */
void stk_dump_view_set_search (StkDumpView *self, const char *text);

/* Shows only the groups with a thread of these processes. An empty set shows all. */
void stk_dump_view_set_processes (StkDumpView *self, const GtkBitset *processes);

/* A window's actions on running processes: record, dump, watch, unlock and the demo. */
#pragma once

#include "ui/page-stack.h"
#include "ui/recording/page.h"

typedef struct StkJobActions StkJobActions;

/* Connects to the hosts, pushes the list of their jobs onto `pages`, and adds the actions to
 * `window`. Free it when the window is disposed. */
StkJobActions *stk_job_actions_new (GtkApplicationWindow *window, StkPageStack *pages);
void stk_job_actions_free (StkJobActions *self);

/* The page with samples that are not on disk yet; else NULL. */
StkRecordingPage *stk_job_actions_get_busy_page (StkJobActions *self);

#pragma once

#include "record/demo.h"
#include "ui/jobs/page.h"
#include "ui/page-stack.h"
#include "ui/recording/page.h"
#include "ui/window.h"

struct _StkWindow
{
  AdwApplicationWindow parent_instance;

  AdwToastOverlay *toasts;
  StkPageStack *pages;

  StkFleet *fleet;
  StkJobsPage *jobs;
  StkRecordingPage *recording; /* the latest; weak */
  StkDemo *demo;
  guint demo_timer;
};

/* Connects to the hosts, shows their jobs, and adds the actions on them. */
void stk_window_init_jobs (StkWindow *self);

void stk_window_toast (StkWindow *self, const char *text);

/* The page with samples that are not on disk yet; else NULL. */
StkRecordingPage *stk_window_get_busy_page (StkWindow *self);

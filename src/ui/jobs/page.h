/* The first page: the jobs of a fleet, refreshed for as long as it is shown. */
#pragma once

#include "host/fleet/fleet.h"
#include "record/targets.h"

#include <adwaita.h>

#define STK_TYPE_JOBS_PAGE (stk_jobs_page_get_type ())
G_DECLARE_FINAL_TYPE (StkJobsPage, stk_jobs_page, STK, JOBS_PAGE, AdwBin)

GtkWidget *stk_jobs_page_new (StkFleet *fleet);

/* What the selection stands for. It may be empty. */
StkTargets *stk_jobs_page_dup_targets (StkJobsPage *self);

/* Ends any search, and selects and expands the job. */
void stk_jobs_page_reveal (StkJobsPage *self, const StkJob *job);

/* Selects the first row that matches. */
void stk_jobs_page_search (StkJobsPage *self, const char *text);

/* The tree of jobs, with its columns and keys. Activating a row does win.record. */
#pragma once

#include "ui/jobs/model.h"

#include <adwaita.h>

#define STK_TYPE_JOB_LIST (stk_job_list_get_type ())
G_DECLARE_FINAL_TYPE (StkJobList, stk_job_list, STK, JOB_LIST, AdwBin)

StkJobModel *stk_job_list_get_model (StkJobList *self);

/* Updates the model. A list that is scrolled to its top stays there, and so shows new jobs. */
void stk_job_list_update (StkJobList *self, GPtrArray *jobs, StkLockedFunc locked,
                          gpointer user_data);

/* Selects only that row and scrolls to it. */
void stk_job_list_select (StkJobList *self, guint position, gboolean focus);

/* By a column's id. Any other id gives the first order again. */
void stk_job_list_sort (StkJobList *self, const char *id);

/* Hides the least telling columns until the rest fit into `width`. */
void stk_job_list_fit (StkJobList *self, int width, gboolean several_hosts);

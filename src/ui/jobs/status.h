/* What stands in place of the list when there is nothing to list, and the way on from there. */
#pragma once

#include <adwaita.h>

typedef enum
{
  STK_JOBS_LOADING,
  STK_JOBS_EMPTY,
  STK_JOBS_NOT_FOUND,
  STK_JOBS_FAILED,
  STK_JOBS_NO_HOST_ACCESS,
  STK_JOBS_LISTED,
} StkJobsState;

#define STK_TYPE_JOBS_STATUS (stk_jobs_status_get_type ())
G_DECLARE_FINAL_TYPE (StkJobsStatus, stk_jobs_status, STK, JOBS_STATUS, AdwBin)

/* `detail` is plain text that replaces the usual description, or NULL. LISTED hides the widget. */
void stk_jobs_status_show (StkJobsStatus *self, StkJobsState state, const char *detail);

/* The full command, folder, runtime and rank variables of one item. */
#pragma once

#include "ui/jobs/item.h"

#include <adwaita.h>

#define STK_TYPE_JOB_DETAILS (stk_job_details_get_type ())
G_DECLARE_FINAL_TYPE (StkJobDetails, stk_job_details, STK, JOB_DETAILS, AdwBin)

/* `item` may be NULL. */
void stk_job_details_show (StkJobDetails *self, StkJobItem *item);

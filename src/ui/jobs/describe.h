/* An item's facts as printable, translated text. What is not known is "". */
#pragma once

#include "ui/jobs/item.h"

char *stk_job_item_dup_name (StkJobItem *item);

/* What follows the name: a job's kind and size, a process's role, or its arguments. */
char *stk_job_item_dup_note (StkJobItem *item);

char *stk_job_item_dup_host (StkJobItem *item);
char *stk_job_item_dup_pid (StkJobItem *item);
char *stk_job_item_dup_rank (StkJobItem *item);
char *stk_job_item_dup_cpu (StkJobItem *item);
char *stk_job_item_dup_memory (StkJobItem *item);
char *stk_job_item_dup_user (StkJobItem *item);
char *stk_job_item_dup_age (StkJobItem *item);
char *stk_job_item_dup_runtime (StkJobItem *item);

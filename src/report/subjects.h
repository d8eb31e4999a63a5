/* How the processes of a report are ordered and named. */
#pragma once

#include "profile/evidence.h"

/* The positions (guint) of `facts` in the order of a report: by rank, then host and pid, with
 * workers right after the process that they work for. */
GArray *stk_subjects_order (const GPtrArray *facts);

/* One label for each subject, in the calling thread's locale. */
GPtrArray *stk_subjects_label (const StkEvidence *evidence);

/* "node1/1236"; for a process without a pid, something else that no other subject has. */
char *stk_subject_dup_id (const StkSubject *subject);

/* The CPU time of all its threads, or -1. */
double stk_subject_get_cpu_seconds (const StkSubject *subject);

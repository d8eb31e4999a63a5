#pragma once

#include "profile/evidence.h"

/* A profile of one subject's threads, without call counts that a format stated. Unlike a query or a
 * merge, its cost does not grow with the rest of the job. */
StkProfile *stk_subject_extract_profile (const StkEvidence *evidence, const StkSubject *subject,
                                         gboolean with_order);

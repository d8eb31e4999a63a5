/* Dumps as stacks of a profile, so that the code for samples reads them too. */
#pragma once

#include "profile/evidence.h"

/* The same subjects, without facts, with one sample for each thread of each dump. */
StkEvidence *stk_snapshots_new (const StkEvidence *evidence);

/* Whether a thread is its process's first. `name` may be NULL. */
gboolean stk_is_main_thread (const StkSubject *subject, gint64 tid, const char *name);

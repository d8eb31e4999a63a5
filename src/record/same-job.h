/* Finds the job of an earlier recording among those that run now, also after a restart. */
#pragma once

#include "analysis/summary/report.h"
#include "record/targets.h"

/* Whether it is a saved recording, which a new one could be compared with. */
gboolean stk_report_can_be_repeated (const StkReport *report);

/* The whole job among `jobs` (StkJob) that has its name and working directory. Of several, the one
 * that is most alike in pid, arguments and host. It fails with NO_TARGET, also for a tie. */
StkTargets *stk_targets_new_for_same_job (const StkReport *report, GPtrArray *jobs, GError **error);

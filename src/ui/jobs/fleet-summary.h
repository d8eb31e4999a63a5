/* What the first page says about a fleet as a whole. */
#pragma once

#include "host/fleet/fleet.h"
#include "record/targets.h"
#include "ui/jobs/status.h"

/* `detail` receives the cause of a failure, or NULL. */
StkJobsState stk_fleet_summary_get_state (StkFleet *fleet, char **detail);

/* "14 Python processes"; "" when there are none. */
char *stk_fleet_summary_dup_counts (StkFleet *fleet);

/* A sentence on the hosts that failed; NULL when none did. */
char *stk_fleet_summary_dup_host_problem (StkFleet *fleet);

gboolean stk_fleet_summary_has_other_hosts (StkFleet *fleet);

/* The listed processes that unlocking would open up. */
StkTargets *stk_fleet_summary_dup_unlockable (StkFleet *fleet);

StkPermission stk_fleet_summary_get_permission (StkFleet *fleet, const StkProcess *process);

/* Why this machine has no py-spy to use, and what is missing then; NULL if it has one. */
char *stk_fleet_summary_dup_sampler_problem (StkFleet *fleet);

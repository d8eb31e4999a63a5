/* Keeps a few slow or dead hosts from holding up the first listing of a fleet. */
#pragma once

#include "host/fleet/fleet.h"

/* Whether the work can begin with the jobs that the fleet has now. */
typedef gboolean (*StkEnoughFunc) (gpointer user_data);

/* Makes the hosts late that are still silent well after most have answered, if `is_enough` agrees.
 * Returns the id of a source in the main context; remove it when the listing has finished. */
guint stk_late_hosts_watch (StkFleet *fleet, StkEnoughFunc is_enough, gpointer user_data);

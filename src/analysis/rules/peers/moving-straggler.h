/* A delay that hits another rank in each step. Every rank then waits alike, so no total shows it.
 * The moments do: whenever a rank is in that function, the others wait. */
#pragma once

#include "analysis/rules/peers/peer-waits.h"

/* TRUE if it has added a finding. It needs a trace of every member. */
gboolean stk_find_moving_straggler (const StkActivity *activity, const StkPeerWaits *waits,
                                    GPtrArray *findings);

/* Puts a chain of waits into words. */
#pragma once

#include "analysis/activity/wait-graph.h"
#include "analysis/rules/finding.h"

/* Adds a sentence and a link for `first`, and for each thread after it up to the chain's root or
 * once around its cycle. */
void stk_finding_tell_chain (StkFinding *finding, const StkActivity *activity,
                             const StkWaiter *first);

/* The user's own frame, and the library function that it calls, if any. */
char *stk_name_wait_place (const StkActivity *activity, guint32 node);

/* What a finding says about the steps of a process's main loop. */
#pragma once

#include "analysis/rules/finding.h"

/* Adds the time of a step, if it is known. Where the finding's function takes long stretches in
 * only some of the steps, it says how often and for how long. */
void stk_finding_tell_steps (StkFinding *finding, const StkActivity *activity,
                             const StkProcessActivity *process);

/* One stay in the finding's function amid other work, such as a checkpoint, does not show how often
 * it comes. This says so, and takes the verdict back. */
void stk_finding_allow_for_once (StkFinding *finding, const StkActivity *activity,
                                 const StkThreadActivity *thread);

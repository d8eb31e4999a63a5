/* A GPU of a trace that computes while the others wait for it in their collectives' kernels. Its
 * rank's CPU waits just as the others do, so only the GPUs show it. */
#pragma once

#include "analysis/activity/activity.h"

void stk_find_gpu_straggler (const StkActivity *activity, const GPtrArray *gpus,
                             GPtrArray *findings);

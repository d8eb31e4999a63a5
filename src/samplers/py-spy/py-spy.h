/* py-spy, which is installed apart from Stakeout. It reads old Pythons, native frames and local
 * variables, and hands over its samples when it ends. */
#pragma once

#include "samplers/sampler.h"

extern const StkSampler stk_external_sampler;

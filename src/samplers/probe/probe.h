/* stakeout-probe, which measures each thread's state as well as its stack. */
#pragma once

#include "samplers/sampler.h"

extern const StkSampler stk_probe_sampler;

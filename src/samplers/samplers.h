/* The samplers that there are. */
#pragma once

#include "samplers/sampler.h"

const StkSampler *stk_samplers_get (StkProgram program);

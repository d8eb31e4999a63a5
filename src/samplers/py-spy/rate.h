/* Picks a sampling rate that py-spy can keep, from a dump of each process. */
#pragma once

#include "samplers/sampler.h"

/* One rate for all, so that their samples weigh the same: the options' own, if they have one. */
int stk_py_spy_choose_rate (const StkRecordOptions *options, const StkLoad *loads, guint n_loads);

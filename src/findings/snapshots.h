/* Dumps as stacks of a profile, so that the code for samples reads them too. */
#pragma once

#include "profile/evidence.h"

/* The same subjects, without facts, with one sample for each thread of each dump. */
StkEvidence *stk_snapshots_new (const StkEvidence *evidence);

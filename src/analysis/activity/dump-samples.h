/* Dumps as stacks of a profile, so that the code for samples reads them too. */
#pragma once

#include "model/capture.h"

/* The same processes, without facts, with one sample for each thread of each dump. */
StkCapture *stk_snapshots_new (const StkCapture *capture);

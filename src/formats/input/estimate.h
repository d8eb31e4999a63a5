/* Estimates stacks from caller-callee pairs, assuming that a function spends its time in the same
 * way whoever calls it. */
#pragma once

#include "formats/input/call-graph.h"

/* Each function's stacks add up to its own cost. */
void stk_estimate_stacks (const StkCallGraph *graph);

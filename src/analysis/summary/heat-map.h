/* Picks the functions in which peers differ most. */
#pragma once

#include "analysis/summary/analysis.h"

/* `weights` holds each process's StkTally by function. The groups must be there already. */
void stk_heat_map_fill (StkAnalysis *self, const GPtrArray *weights);

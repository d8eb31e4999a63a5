/* The parts of an analysis that describe rather than conclude. */
#pragma once

#include "analysis/activity/activity.h"
#include "analysis/summary/analysis.h"

/* Fills in everything but the findings, which must be there already. */
void stk_overview_fill (StkAnalysis *analysis, const StkActivity *activity);

/* Sums up each process and each group of peers: working threads, categories, outliers, heat map. */
#pragma once

#include "analysis/activity/activity.h"
#include "analysis/summary/analysis.h"

/* Fills in everything but the findings, which must be there already. */
void stk_overview_fill (StkAnalysis *analysis, const StkActivity *activity);

/* The parts of an analysis that describe rather than conclude. */
#pragma once

#include "findings/analysis.h"
#include "findings/survey.h"

/* Fills in everything but the findings, which must be there already. */
void stk_overview_fill (StkAnalysis *analysis, const StkSurvey *survey);

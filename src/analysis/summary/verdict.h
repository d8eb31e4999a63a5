/* What both front ends say first. */
#pragma once

#include "analysis/summary/analysis.h"

typedef enum
{
  STK_VERDICT_PROBLEM,
  STK_VERDICT_NO_PROBLEM,
  STK_VERDICT_IDLE,
  STK_VERDICT_INCONCLUSIVE,
} StkVerdictState;

typedef struct
{
  StkVerdictState state;
  const char *summary;       /* translated, or a finding's own text */
  const StkFinding *finding; /* the first finding, if the summary is its text; else NULL */
  const char *missing;       /* the end of the summary that names missing hosts; else NULL */
} StkVerdict;

/* `whole` is whether every process, host and file could be read. It points into `analysis`. */
StkVerdict stk_verdict_decide (const StkAnalysis *analysis, gboolean whole);

/* The name used in JSON: "no-problem". */
const char *stk_verdict_state_to_string (StkVerdictState state);

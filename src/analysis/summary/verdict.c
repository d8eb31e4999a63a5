#include "config.h"

#include "analysis/summary/verdict.h"

#include <glib/gi18n.h>

/* A function that takes more time than all others together is the answer to "why is it slow?". */
#define DOMINANT_SHARE 0.5

static gboolean
is_dominant (const StkAnalysis *analysis, const StkFinding *finding)
{
  double working = 0;

  /* A parent that only waits for its workers adds nothing to the work. */
  for (guint32 i = 0; i < analysis->capture->processes->len; i++)
    working += analysis->processes[i].working - analysis->processes[i].resting;
  return finding->weight > 0 && finding->weight >= DOMINANT_SHARE * working;
}

static gboolean
has_only_dumps (const StkCapture *capture)
{
  for (guint32 i = 0; capture->profile->total == 0 && i < capture->processes->len; i++)
    if (stk_capture_process (capture, i)->dump != NULL)
      return TRUE;
  return stk_profile_is_dump (capture->profile);
}

StkVerdict
stk_verdict_decide (const StkAnalysis *analysis, gboolean whole)
{
  const StkFinding *first;

  g_return_val_if_fail (analysis != NULL, (StkVerdict){ STK_VERDICT_INCONCLUSIVE });

  first = analysis->findings->len > 0 ? analysis->findings->pdata[0] : NULL;
  if (first != NULL && first->severity == STK_SEVERITY_PROBLEM)
    return (StkVerdict){ STK_VERDICT_PROBLEM, first->summary, first };
  if (first != NULL && first->inconclusive)
    return (StkVerdict){ STK_VERDICT_INCONCLUSIVE, first->summary, first };
  if (first != NULL && first->rule == &stk_rule_idle)
    return (StkVerdict){ STK_VERDICT_IDLE, first->summary, first };
  if (has_only_dumps (analysis->capture))
    return (StkVerdict){
      STK_VERDICT_INCONCLUSIVE,
      _ ("These stacks are from a single moment, which is too little to name a cause.")
    };
  if (analysis->capture->profile->total == 0)
    return (StkVerdict){ STK_VERDICT_INCONCLUSIVE, _ ("There are no samples.") };
  if (first != NULL && is_dominant (analysis, first))
    return (StkVerdict){ whole ? STK_VERDICT_NO_PROBLEM : STK_VERDICT_INCONCLUSIVE, first->summary,
                         first };
  if (!whole)
    return (StkVerdict){ STK_VERDICT_INCONCLUSIVE,
                         _ ("Nothing looks wrong in what could be read.") };
  return (StkVerdict){ STK_VERDICT_NO_PROBLEM, _ ("Nothing looks wrong.") };
}

const char *
stk_verdict_state_to_string (StkVerdictState state)
{
  static const char *const names[] = {
    [STK_VERDICT_PROBLEM] = "problem",
    [STK_VERDICT_NO_PROBLEM] = "no-problem",
    [STK_VERDICT_IDLE] = "idle",
    [STK_VERDICT_INCONCLUSIVE] = "inconclusive",
  };

  g_return_val_if_fail (state < G_N_ELEMENTS (names), NULL);

  return names[state];
}

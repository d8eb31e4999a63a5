#include "analysis/summary/analyse.h"

#include "analysis/episodes/episode-finding.h"
#include "analysis/summary/overview.h"

StkAnalysis *
stk_analyse (StkCapture *capture)
{
  StkAnalysis *self;

  g_return_val_if_fail (capture != NULL, NULL);

  self = g_new0 (StkAnalysis, 1);
  self->capture = stk_capture_ref (capture);
  self->activity = stk_activity_new (capture);
  self->not_checked = g_array_new (FALSE, FALSE, sizeof (StkNotChecked));
  self->findings = stk_rules_run (self->activity, self->not_checked);
  stk_episode_add_finding (self->activity, self->findings);
  stk_overview_fill (self, self->activity);
  return self;
}

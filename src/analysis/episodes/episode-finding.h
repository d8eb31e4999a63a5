/* Says what the episode of a watch's report was. */
#pragma once

#include "analysis/rules/finding.h"

/* Puts a finding on the capture's episode, if it has one, before the other StkFinding. */
void stk_episode_add_finding (StkActivity *activity, GPtrArray *findings);

/* The rules, and what they share. */
#pragma once

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/finding-builder.h"
#include "analysis/rules/waits.h"
#include "base/statistics.h"

/* A rule looks at one set of peers and adds what it finds. */
typedef void StkRule (StkActivity *activity, const StkPeers *peers, GPtrArray *findings);

StkRule stk_rule_hang;
StkRule stk_rule_deadlock;
StkRule stk_rule_loader_stall;
StkRule stk_rule_straggler;
StkRule stk_rule_gil;
StkRule stk_rule_coverage;
StkRule stk_rule_blocking;
StkRule stk_rule_hot;
StkRule stk_rule_stuck;
StkRule stk_rule_idle;

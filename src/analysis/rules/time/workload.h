/* Where the working threads of some peers spend their time. */
#pragma once

#include "analysis/rules/finding-builder.h"

typedef struct
{
  GPtrArray *processes;
  GPtrArray *threads;
  double total;   /* their weight, without waits for work */
  double samples; /* the same, in samples */
  double ticks;   /* the weight of one thread in each process */
} StkWorkload;

/* Of the members that no rule has explained. Launchers and helpers have none. */
StkWorkload *stk_workload_new (const StkActivity *activity, const StkPeers *peers);
void stk_workload_free (StkWorkload *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkWorkload, stk_workload_free)

/* Starts a finding about the threads in which `frame`'s function is the user's innermost. */
StkFinding *stk_workload_add_finding (const StkWorkload *self, const StkActivity *activity,
                                      GPtrArray *findings, const StkRule *rule, guint32 frame,
                                      double share);

/* A rule looks for one kind of finding. Each is defined in a file of its own and listed in
 * rules.c. */
#pragma once

#include "analysis/activity/activity.h"

/* What a capture can hold about a process. */
typedef enum
{
  STK_EVIDENCE_NONE = 0,
  STK_EVIDENCE_SAMPLES = 1 << 0, /* enough good samples over time; a dump does not count */
  STK_EVIDENCE_WAITS = 1 << 1,   /* the stacks of waiting threads, from samples or a dump */
  STK_EVIDENCE_CLOCKS = 1 << 2,  /* the CPU time of each thread */
  STK_EVIDENCE_TRACE = 1 << 3,   /* each thread's state over time, and the counters */
} StkEvidence;

typedef struct
{
  const char *name;  /* a finding's `kind` in JSON: "loader-stall" */
  const char *label; /* a heading, marked with N_() */

  /* It runs if at least one process has all of these. Otherwise it is reported as not checked. */
  StkEvidence needs;

  /* Orders findings of equal severity, highest first. A tie goes to the one that took more time. */
  int importance;

  /* Its findings mean that the job does not move, so a dump shows where it stopped. */
  gboolean means_standstill;

  /* Looks at one set of peers, and adds a StkFinding for each thing that it finds. */
  void (*run) (StkActivity *activity, const StkPeers *peers, GPtrArray *findings);
  /* Or this: looks at the whole job, once. */
  void (*run_on_job) (StkActivity *activity, GPtrArray *findings);
} StkRule;

extern const StkRule stk_rule_blocking;
extern const StkRule stk_rule_compiling;
extern const StkRule stk_rule_cpu_starved;
extern const StkRule stk_rule_deadlock;
extern const StkRule stk_rule_few_samples;
extern const StkRule stk_rule_gc;
extern const StkRule stk_rule_gil;
extern const StkRule stk_rule_hang;
extern const StkRule stk_rule_hot;
extern const StkRule stk_rule_idle;
extern const StkRule stk_rule_loader_stall;
extern const StkRule stk_rule_memory_growth;
extern const StkRule stk_rule_poor_coverage;
extern const StkRule stk_rule_saturated;
extern const StkRule stk_rule_straggler;
extern const StkRule stk_rule_stuck;

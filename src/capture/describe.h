/* Turns processes, hosts and runs into the facts that a report keeps. */
#pragma once

#include "capture/attempt.h"
#include "capture/targets.h"

StkFacts *stk_describe_process (const StkProcess *process);
/* A process's place in its job shows only once the others have started. */
void stk_describe_role (StkFacts *facts, const StkProcess *process);

/* Starts now. `options` may be NULL. */
StkRecordingFacts *stk_describe_recording (const char *kind, const char *name,
                                           const StkRecordOptions *options);

/* Adds a host unless it is there, with its state as of now. */
void stk_describe_host (StkRecordingFacts *recording, StkHost *host);

/* Ends the recording now, and adds the targets' job and hosts. For work on other machines it also
 * names the hosts that were not reached, since a part of the job may be there. */
void stk_describe_end (StkRecordingFacts *recording, StkFleet *fleet, const StkTargets *targets);

void stk_describe_outcome (StkFacts *facts, StkOutcome outcome, const char *detail);

/* The outcome, the time, the counts and what each thread did meanwhile. */
void stk_describe_attempt (StkFacts *facts, const StkAttempt *attempt);

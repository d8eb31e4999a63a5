/* Turns processes, hosts and runs into the facts that a report keeps. */
#pragma once

#include "record/targets.h"
#include "samplers/run.h"

/* Adds it to `capture`, and returns it. */
StkRecordedProcess *stk_describe_process (StkCapture *capture, const StkProcess *process);

/* A process's place in its job shows only once the others have started. */
void stk_describe_role (StkProcess *info, const StkProcess *process);

/* Starts now. `options` may be NULL. */
StkRecordingInfo *stk_describe_recording (const char *kind, const char *name,
                                          const StkRecordOptions *options);

/* Adds a host, or brings it up to date. */
void stk_describe_host (StkRecordingInfo *recording, StkHost *host);

/* The same for the targets' hosts, and it notes their job. TRUE if any host is another machine. */
gboolean stk_describe_hosts (StkRecordingInfo *recording, StkFleet *fleet,
                             const StkTargets *targets);

/* Ends the recording now, and adds the targets' job and hosts. It also names their missed hosts,
 * and for work on other machines any that was not reached, since a part of the job may be there. */
void stk_describe_end (StkRecordingInfo *recording, StkFleet *fleet, const StkTargets *targets);

/* The time, the counts and what each thread did meanwhile. */
void stk_describe_run (StkRecordedProcess *process, const StkSamplerRun *run);

/* Keeps what the sampler wrote, to be saved, if the run succeeded. */
void stk_describe_output (StkRecordedProcess *process, StkArtefactKind kind,
                          const StkSamplerRun *run);

/* For a process that began during the recording: it may well end during it, even before a sampler
 * has attached. */
void stk_describe_late_outcome (StkRecordedProcess *process);

/* Takes the outcome from the better of the two runs, and names its sampler. `spare` may be NULL.
 * Returns that run. */
StkSamplerRun *stk_describe_better_run (StkRecordedProcess *process, StkSamplerRun *preferred,
                                        StkSamplerRun *spare);

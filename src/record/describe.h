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

/* Adds a host unless it is there, with its state as of now. */
void stk_describe_host (StkRecordingInfo *recording, StkHost *host);

/* Ends the recording now, and adds the targets' job and hosts. For work on other machines it also
 * names the hosts that were not reached, since a part of the job may be there. */
void stk_describe_end (StkRecordingInfo *recording, StkFleet *fleet, const StkTargets *targets);

/* The outcome, the time, the counts and what each thread did meanwhile. */
void stk_describe_run (StkRecordedProcess *process, const StkSamplerRun *run);

/* Keeps what the sampler wrote, to be saved, if the run succeeded. */
void stk_describe_output (StkRecordedProcess *process, StkArtefactKind kind,
                          const StkSamplerRun *run);

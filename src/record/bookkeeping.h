/* Notes in a capture what its report keeps about processes, hosts and the samplers' runs. */
#pragma once

#include "record/targets.h"
#include "samplers/run.h"

/* Adds it to `capture`, and returns it. */
StkRecordedProcess *stk_capture_note_process (StkCapture *capture, const StkProcess *process);

/* A new one that starts now. `options` may be NULL. */
StkRecordingInfo *stk_recording_info_begin (const char *kind, const char *name,
                                            const StkRecordOptions *options);

/* How its command ended; -1 while that runs. */
void stk_recording_info_note_command (StkRecordingInfo *recording, int wait_status);

/* Adds a host, or brings it up to date. */
void stk_recording_info_note_host (StkRecordingInfo *recording, StkHost *host);

/* The same for the targets' hosts, and it notes their job. TRUE if any host is another machine. */
gboolean stk_recording_info_note_hosts (StkRecordingInfo *recording, StkFleet *fleet,
                                        const StkTargets *targets);

/* Ends the recording now, and adds the targets' job and hosts. It also names their missed hosts,
 * and for work on other machines any that was not reached, since a part of the job may be there. */
void stk_recording_info_note_end (StkRecordingInfo *recording, StkFleet *fleet,
                                  const StkTargets *targets);

/* The time, the counts and what each thread did meanwhile. */
void stk_recorded_process_note_run (StkRecordedProcess *process, const StkSamplerRun *run);

/* Keeps what the sampler wrote, to be saved, if the run succeeded. */
void stk_recorded_process_note_output (StkRecordedProcess *process, StkArtefactKind kind,
                                       const StkSamplerRun *run);

/* For a process that began during the recording. It may well end during it too, even before a
 * sampler has attached, so this turns such an outcome into one that is no failure. */
void stk_recorded_process_excuse_early_end (StkRecordedProcess *process);

/* Takes the outcome from the better of the two runs, and names its sampler. `fallback` may be NULL.
 * Returns that run. */
StkSamplerRun *stk_recorded_process_note_better_run (StkRecordedProcess *process,
                                                     StkSamplerRun *preferred,
                                                     StkSamplerRun *fallback);

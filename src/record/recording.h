/* One recording of running processes, or of a command from its start, up to the report folder.
 * Main thread only. Ask for permission first: see stk_fleet_get_permission().
 *
 * Signal "changed" (void): the stage of the recording or of a process changed. Fractions grow
 * without it, so redraw them from a timer.
 * Signal "output" (const char *text): a captured command printed this valid UTF-8. It keeps coming
 * after the recording is done, for as long as the object lives. */
#pragma once

#include "host/fleet/fleet.h"
#include "record/progress.h"
#include "record/targets.h"
#include "samplers/options.h"

#define STK_TYPE_RECORDING (stk_recording_get_type ())
G_DECLARE_FINAL_TYPE (StkRecording, stk_recording, STK, RECORDING, GObject)

StkRecording *stk_recording_new (StkFleet *fleet, StkTargets *targets,
                                 const StkRecordOptions *options);

/* Runs `argv` on this machine as the user, in `folder` (NULL for the current one), until it ends or
 * the duration is over; it is never killed. With `capture_output` its output comes as a signal;
 * otherwise it shares our standard streams. Such a recording has no StkProgress. */
StkRecording *stk_recording_new_for_command (StkFleet *fleet, const char *const *argv,
                                             const char *folder, gboolean capture_output,
                                             const StkRecordOptions *options);

/* Checks `parent`, records, and writes the report folder there. Call it once. */
void stk_recording_run_async (StkRecording *self, const char *parent, GAsyncReadyCallback callback,
                              gpointer user_data);

/* The folder's path, if any process could be read. Else NULL with STK_RECORD_ERROR, STK_HOST_ERROR
 * (PROGRAM_MISSING), STK_REPORT_ERROR, or G_IO_ERROR_CANCELLED when it was stopped before sampling
 * began. After an error, see stk_recording_is_unsaved(). */
char *stk_recording_run_finish (StkRecording *self, GAsyncResult *result, GError **error);

/* Ends the sampling now. What was sampled is written as usual. */
void stk_recording_stop (StkRecording *self);

/* Whether there is a result that could not be written. */
gboolean stk_recording_is_unsaved (StkRecording *self);

/* Where its traces are meanwhile, in a folder that opens; NULL if there is none. */
const char *stk_recording_get_unfinished_folder (StkRecording *self);

/* Writes that result into another folder. */
void stk_recording_save_async (StkRecording *self, const char *parent, GAsyncReadyCallback callback,
                               gpointer user_data);
char *stk_recording_save_finish (StkRecording *self, GAsyncResult *result, GError **error);

const char *stk_recording_get_name (StkRecording *self);
const StkRecordOptions *stk_recording_get_options (StkRecording *self);
StkStage stk_recording_get_stage (StkRecording *self);

/* Seconds of sampling so far, and their share of the duration, which is -1 without one. */
double stk_recording_get_elapsed (StkRecording *self);
double stk_recording_get_fraction (StkRecording *self);

guint stk_recording_get_n_processes (StkRecording *self);
const StkProgress *stk_recording_get_progress (StkRecording *self, guint index);

/* Once it is done: translated lines that name each process or host that is missing from the report,
 * and why. NULL when nothing is. */
char *stk_recording_dup_failures (StkRecording *self);

/* Likewise, what the report lacks because one of the two samplers gave nothing, or because
 * processes could not join. */
const char *stk_recording_get_remark (StkRecording *self);

/* A sentence on how the command ended, or that it runs on. NULL without one. It may end long after
 * the recording, and "changed" tells. */
char *stk_recording_dup_command_end (StkRecording *self);
/* Whether it has not ended, and its end will be heard of. */
gboolean stk_recording_command_runs (StkRecording *self);
/* Its exit status as a shell gives it; -1 while it runs, or without one. */
int stk_recording_get_command_status (StkRecording *self);

/* Records running processes: a dump of each, one py-spy on each, and a dump again. */
#pragma once

#include "capture/recording.h"
#include "report/writer.h"

typedef void (*StkStageFunc) (StkStage stage, gpointer user_data);

/* Keeps `progress`, which has an element for each target, up to date, and then calls `changed` with
 * the stage of the whole. All arguments must outlive the work. */
void stk_sampler_run_async (StkFleet *fleet, const StkTargets *targets,
                            const StkRecordOptions *options, StkProgress *progress,
                            StkStageFunc changed, GCancellable *stop, GAsyncReadyCallback callback,
                            gpointer user_data);

/* The draft tells each process's outcome. It fails only when stopped before sampling began. */
StkDraft *stk_sampler_run_finish (GAsyncResult *result, GError **error);

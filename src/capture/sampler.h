/* Records a set of processes that may grow meanwhile: a dump of each, one py-spy on each, and a
 * dump again. */
#pragma once

#include "capture/recording.h"
#include "report/writer.h"

typedef struct StkSampler StkSampler;
typedef void (*StkStageFunc) (StkStage stage, gpointer user_data);

/* Fills `draft`, and calls `changed` (which may be NULL) with the stage of the whole whenever that
 * of a process changes. With `clocks_only` it starts no py-spy to record, only to dump. */
StkSampler *stk_sampler_new (StkFleet *fleet, StkDraft *draft, const StkRecordOptions *options,
                             gboolean clocks_only, GCancellable *stop, StkStageFunc changed,
                             gpointer user_data);

/* Processes that are added before this, or without it, wait for each other and start together.
 * Those that come later start at once. */
void stk_sampler_begin (StkSampler *self);
/* `progress` may be NULL; otherwise it is kept up to date, and must outlive the work. */
StkDraftProcess *stk_sampler_add (StkSampler *self, StkProcess *process, StkProgress *progress);

/* No more processes will come. When all are done, it frees `self`. */
void stk_sampler_close_async (StkSampler *self, GAsyncReadyCallback callback, gpointer user_data);
/* The draft tells each process's outcome. It fails only when stopped before sampling began. */
StkDraft *stk_sampler_close_finish (GAsyncResult *result, GError **error);

/* Records a set of processes that may grow meanwhile: the probe on each, and beside it py-spy,
 * with a dump before and after. A process that is added after sampling has begun is a newcomer, and
 * its StkRecordedProcess says `joined`. */
#pragma once

#include "host/fleet/fleet.h"
#include "model/capture.h"
#include "record/progress.h"
#include "samplers/options.h"
#include "store/spool.h"

typedef struct StkSession StkSession;
typedef void (*StkStageFunc) (StkStage stage, gpointer user_data);

/* Fills `capture` and `spool`, and calls `changed` (which may be NULL) with the stage of the whole
 * whenever that of a process changes. With `clocks_only`, py-spy only dumps, and the agent reads
 * the threads' clocks: a StkSubprocessSampler makes py-spy's record instead. */
StkSession *stk_session_new (StkFleet *fleet, StkCapture *capture, StkSpool *spool,
                             const StkRecordOptions *options, gboolean clocks_only,
                             GCancellable *stop, StkStageFunc changed, gpointer user_data);

/* `progress` may be NULL; otherwise it is kept up to date, and must outlive the work. Gives NULL,
 * and leaves the process out, if an earlier one had its pid: a report names its files by that. */
StkRecordedProcess *stk_session_add (StkSession *self, StkProcess *process, StkProgress *progress);
/* Has the report say that a process could not join. */
void stk_session_note_left_out (StkSession *self);

/* Call one of these once the first processes are added. The first begins when each has given its
 * first dump, so that they start together. The second begins now, also without any. */
void stk_session_begin_when_ready (StkSession *self);
void stk_session_begin (StkSession *self);

/* Whether it has been stopped or its time is up, so that no process can join. */
gboolean stk_session_is_over (const StkSession *self);
/* Whether no process is being sampled, or about to be. */
gboolean stk_session_is_idle (const StkSession *self);
gboolean stk_session_has_begun (const StkSession *self);

/* No more processes will come. When all are done, it frees `self`. */
void stk_session_close_async (StkSession *self, GAsyncReadyCallback callback, gpointer user_data);
/* The capture tells each process's outcome. It fails only when stopped before sampling began. */
StkCapture *stk_session_close_finish (GAsyncResult *result, GError **error);

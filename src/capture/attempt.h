/* One run of py-spy on one process, judged. */
#pragma once

#include "capture/options.h"
#include "host/fleet.h"
#include "process/outcome.h"
#include "profile/dump.h"
#include "profile/profile.h"

typedef struct
{
  StkJudgement verdict;
  StkRunResult *run; /* empty if py-spy never ran */
  StkDump *dump;     /* of a dump that succeeded; else NULL */
} StkAttempt;

void stk_attempt_free (StkAttempt *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkAttempt, stk_attempt_free)

/* `flags` may add STK_RUN_NATIVE and STK_RUN_LOCALS. A dump that fails by chance is taken again. */
void stk_attempt_dump_async (StkFleet *fleet, StkProcess *process, StkRunFlags flags,
                             GCancellable *stop, GAsyncReadyCallback callback, gpointer user_data);

/* `options` must have a rate, and `flags` add to them. For `started` and `stop`, see
 * stk_host_run_async(). */
void stk_attempt_record_async (StkFleet *fleet, StkProcess *process,
                               const StkRecordOptions *options, StkRunFlags flags,
                               StkRunStartedFunc started, GCancellable *stop,
                               GAsyncReadyCallback callback, gpointer user_data);

/* Never NULL: a failure is an outcome. */
StkAttempt *stk_attempt_finish (GAsyncResult *result);

/* Its samples, without their order; NULL if there are none. Blocks; any thread may call it. */
StkProfile *stk_attempt_read_record (const StkAttempt *self);

/* FALSE with STK_HOST_ERROR unless py-spy can run on the host of at least one StkProcess. */
gboolean stk_attempt_check_py_spy (StkFleet *fleet, GPtrArray *processes, GError **error);

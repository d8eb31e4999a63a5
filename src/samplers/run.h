/* Runs a sampler once on one process, and judges and reads what it gives. Main thread only. */
#pragma once

#include "host/fleet/fleet.h"
#include "samplers/samplers.h"

/* `flags` may hold STK_RUN_NATIVE and STK_RUN_LOCALS. A dump that fails by chance is taken again.
 */
void stk_sampler_dump_async (const StkSampler *self, StkFleet *fleet, StkProcess *process,
                             StkRunFlags flags, GCancellable *stop, GAsyncReadyCallback callback,
                             gpointer user_data);

/* Each may be NULL, and is called with the `user_data` of the run. */
typedef struct
{
  StkRunStartedFunc started;
  StkRunDataFunc take_data; /* only for a sampler that streams */
} StkRunListener;

/* `options` must have a rate, and `flags` add to them. `listener` may be NULL. For `stop`, see
 * stk_host_run_async(). */
void stk_sampler_record_async (const StkSampler *self, StkFleet *fleet, StkProcess *process,
                               const StkRecordOptions *options, StkRunFlags flags,
                               const StkRunListener *listener, GCancellable *stop,
                               GAsyncReadyCallback callback, gpointer user_data);

/* Never NULL: a failure is an outcome. */
StkSamplerRun *stk_sampler_run_finish (GAsyncResult *result);
void stk_sampler_run_free (StkSamplerRun *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkSamplerRun, stk_sampler_run_free)

/* FALSE with STK_HOST_ERROR unless one of them can run on the host of at least one StkProcess. */
gboolean stk_samplers_check_hosts (StkSamplerPair samplers, StkFleet *fleet, GPtrArray *processes,
                                   GError **error);

/* Keeps the probe running on the processes of a job, and their traces flowing into a history. It
 * takes in new processes, and connects again to hosts that drop out. Main thread only.
 *
 * Signal "exited" (const StkExitNote *note).
 * Signal "failed" (StkProcess *process, const StkSamplerRun *run): it is no longer sampled.
 * Signal "remark" (const char *text): a translated sentence on a host.
 * Signal "over" (void): no process is left, and none can come. */
#pragma once

#include "record/targets.h"
#include "record/watch/history.h"
#include "samplers/run.h"

typedef enum
{
  STK_TRACER_TARGETS, /* only those, and for as long as their hosts stay */
  STK_TRACER_JOB,     /* also those that join them */
  STK_TRACER_FLEET,   /* all that the fleet of a command lists; `targets` is NULL */
} StkTracerScope;

#define STK_TYPE_TRACER (stk_tracer_get_type ())
G_DECLARE_FINAL_TYPE (StkTracer, stk_tracer, STK, TRACER, GObject)

/* It starts at once. Releasing it stops the probes. */
StkTracer *stk_tracer_new (StkFleet *fleet, StkTargets *targets, StkTracerScope scope, int rate,
                           StkHistory *history);

/* Each finishes when the hosts have answered, or after a few seconds. Only one may be under way. */
void stk_tracer_dump_async (StkTracer *self, GAsyncReadyCallback callback, gpointer user_data);
void stk_tracer_stop_async (StkTracer *self, GAsyncReadyCallback callback, gpointer user_data);

/* Whether any samples have come. */
gboolean stk_tracer_has_sampled (StkTracer *self);

/* Under Yama's scope 1, a program may read only its own descendants. So one `py-spy --subprocesses`
 * takes the place of a process above the command, and records all that the command starts. It ends
 * with the last Python process, so another starts with the next. */
#pragma once

#include "host/fleet/fleet.h"
#include "model/capture.h"
#include "samplers/options.h"

typedef struct StkSubprocessSampler StkSubprocessSampler;

/* `fleet` is the command's own, and `command` its pid. */
StkSubprocessSampler *stk_subprocess_sampler_new (StkFleet *fleet, int command,
                                                  const StkRecordOptions *options,
                                                  GCancellable *stop);
/* Sees to it that the process is sampled. `process` must outlive the work. */
void stk_subprocess_sampler_add (StkSubprocessSampler *self, StkRecordedProcess *process);
/* Waits for py-spy, gives the processes their records and outcomes, and frees `self`. */
void stk_subprocess_sampler_close_async (StkSubprocessSampler *self, GAsyncReadyCallback callback,
                                         gpointer user_data);

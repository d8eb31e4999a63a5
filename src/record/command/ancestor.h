/* Samples a command's processes where Yama lets only an ancestor read them. One py-spy then follows
 * them all. It ends with the last Python process, so another starts with the next. */
#pragma once

#include "host/fleet/fleet.h"
#include "model/capture.h"
#include "samplers/options.h"

typedef struct StkAncestor StkAncestor;

/* `fleet` is the command's own, and `command` its pid. */
StkAncestor *stk_ancestor_new (StkFleet *fleet, int command, const StkRecordOptions *options,
                               GCancellable *stop);
/* Sees to it that the process is sampled. `process` must outlive the work. */
void stk_ancestor_add (StkAncestor *self, StkRecordedProcess *process);
/* Waits for py-spy, gives the processes their records and outcomes, and frees `self`. */
void stk_ancestor_close_async (StkAncestor *self, GAsyncReadyCallback callback, gpointer user_data);

/* One machine or pod, reached through an agent, and through a second one that is root while it is
 * unlocked. A StkFleet makes and connects hosts. Main thread only; errors are STK_HOST_ERROR.
 *
 * Signal "changed" (void): the state, the information or the lock changed. */
#pragma once

#include "host/error.h"
#include "host/fleet/permission.h"
#include "host/fleet/types.h"
#include "host/wire/info.h"
#include "host/wire/run.h"
#include "process/process.h"

/* Unique in its fleet, and safe as a folder name. */
const char *stk_host_get_name (StkHost *self);
gboolean stk_host_is_local (StkHost *self);
StkHostState stk_host_get_state (StkHost *self);

/* Whether listings have stopped waiting for it, and it has neither answered nor failed since. */
gboolean stk_host_is_late (StkHost *self);

/* Why it is FAILED or late; else NULL. */
const GError *stk_host_get_error (StkHost *self);

/* Never NULL, but empty before the first connection. Valid until the main loop runs again. */
const StkHostInfo *stk_host_get_info (StkHost *self);

/* FALSE with PROGRAM_MISSING or, for an agent that is root, PROGRAM_UNTRUSTED. A missing one is
 * looked for again at each listing. */
gboolean stk_host_check_program (StkHost *self, StkProgram program, GError **error);

/* StkProcess, as of the latest listing. Borrowed; NULL when there is none. */
GPtrArray *stk_host_get_processes (StkHost *self);

/* For a process of the latest listing, and as things stand: ALLOWED once unlocking has helped. */
StkPermission stk_host_get_permission (StkHost *self, const StkProcess *process);

/* Notes what a run as root has shown, so that no password is asked for in vain. */
void stk_host_set_refused_as_root (StkHost *self, StkProcess *process, gboolean refused);

gboolean stk_host_is_unlocked (StkHost *self);

/* Runs a sampler, as root while the host is unlocked. `started` (may be NULL) is called with
 * `user_data` when a recording begins to sample. Cancelling `stop` ends the run early and still
 * gives its result. Any number of runs may overlap, also on one process. */
void stk_host_run_async (StkHost *self, const StkProcess *process, const StkRunOptions *options,
                         StkRunStartedFunc started, GCancellable *stop,
                         GAsyncReadyCallback callback, gpointer user_data);

/* A sampler that failed is a result. An error means that it never ran (PROCESS_GONE,
 * PROGRAM_MISSING, PROGRAM_UNTRUSTED, FAILED) or that the host was LOST. */
StkRunResult *stk_host_run_finish (StkHost *self, GAsyncResult *result, GError **error);

/* A place to look for processes, which gives one host or several:
 *
 *   local
 *   ssh:DEST
 *   slurm:JOBID, or slurm:JOBID@DEST through a login node
 *   k8s:NAMESPACE/SELECTOR[:CONTAINER][+debug[=IMAGE]]
 *
 * Signal "changed" (void): its state, or one of its hosts, changed. */
#pragma once

#include "host/fleet/host.h"
#include "host/transport/address.h"

/* FALSE with STK_HOST_ERROR_BAD_SOURCE. */
gboolean stk_source_check_address (const char *address, GError **error);

const char *stk_source_get_address (StkSource *self);

/* CONNECTING while any host is; then READY if any host is. */
StkHostState stk_source_get_state (StkSource *self);

/* Why it has no hosts, or else the error of its first failed host; NULL when all is well. */
const GError *stk_source_get_error (StkSource *self);

/* StkHost. Borrowed. */
GPtrArray *stk_source_get_hosts (StkSource *self);

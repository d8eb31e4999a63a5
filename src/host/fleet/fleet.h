/* Every host that the user has asked for, and the jobs on them. Main thread only; errors are
 * STK_HOST_ERROR. Releasing the fleet ends its agents, and their runs fail with LOST.
 *
 * Signal "jobs-changed" (void): stk_fleet_get_jobs() is new.
 * Signal "changed" (void): a source or host changed, or was added or removed.
 * Property "unlocked" (boolean, read-only): an agent that was elevated is running. */
#pragma once

#include "host/fleet/source.h"
#include "host/transport/address.h"
#include "process/job.h"

#define STK_TYPE_FLEET (stk_fleet_get_type ())
G_DECLARE_FINAL_TYPE (StkFleet, stk_fleet, STK, FLEET, GObject)

/* Has no source yet, not even STK_SOURCE_LOCAL. `sampler_path` is the user's choice; NULL or ""
 * means STAKEOUT_PY_SPY, PATH, the bundled copy, ~/.local/bin, then the environment of one of the
 * user's processes. */
StkFleet *stk_fleet_new (const char *sampler_path, StkPrompt prompt);

/* This machine alone, through an agent that runs already at the other end of `socket`. Takes the
 * socket over. */
StkFleet *stk_fleet_new_for_socket (int socket);

/* Locks, and connects again. Runs that are under way go on. */
void stk_fleet_set_sampler_path (StkFleet *self, const char *sampler_path);

/* Starts to connect. An address that is there already gives the same source. Borrowed; NULL with
 * BAD_SOURCE. */
StkSource *stk_fleet_add (StkFleet *self, const char *address, GError **error);
void stk_fleet_remove (StkFleet *self, StkSource *source);

/* Connects again whatever has failed. Nothing else does, since that may ask for a password, except
 * that a refresh restarts a local agent that had worked. */
void stk_fleet_retry (StkFleet *self);

/* StkSource. Borrowed. */
GListModel *stk_fleet_get_sources (StkFleet *self);

/* By StkProcess.host. Borrowed; NULL if there is none. */
StkHost *stk_fleet_get_host (StkFleet *self, const char *name);
StkHost *stk_fleet_get_local (StkFleet *self);

/* Lists every host again, waiting for those that are connecting but not late. "jobs-changed" comes
 * as hosts answer, so a window passes no callback and never waits for a slow one. Calls may
 * overlap. It fails only when no host could be listed; for the others see stk_source_get_error().
 */
void stk_fleet_refresh_async (StkFleet *self, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data);
gboolean stk_fleet_refresh_finish (StkFleet *self, GAsyncResult *result, GError **error);

/* StkJob, as of the latest listings. Borrowed, never NULL and never changed: take a reference to
 * keep it. */
GPtrArray *stk_fleet_get_jobs (StkFleet *self);

/* The worst that stands in the way of these StkProcess. */
StkPermission stk_fleet_get_permission (StkFleet *self, GPtrArray *processes);

/* Becomes root, through pkexec here and `sudo -n` elsewhere, on the hosts of those `processes`
 * where that helps, or on every host for NULL. Those hosts are listed again before it finishes. It
 * fails with the first host's error, although others may have been unlocked. */
void stk_fleet_unlock_async (StkFleet *self, GPtrArray *processes, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data);
gboolean stk_fleet_unlock_finish (StkFleet *self, GAsyncResult *result, GError **error);

/* Runs that are under way go on to their end. A host also locks by itself 15 minutes after its last
 * run; listing does not count. */
void stk_fleet_lock (StkFleet *self);
gboolean stk_fleet_get_unlocked (StkFleet *self);

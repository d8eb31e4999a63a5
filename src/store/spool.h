/* A report folder that takes the probe's chunks as they come, so that it opens even if Stakeout is
 * killed. The disk is written on a thread of its own. What the disk refuses stays in memory. */
#pragma once

#include "model/capture.h"
#include "store/destination.h"

typedef struct StkSpool StkSpool;

/* The folder is made in `parent` when the first chunk comes. */
StkSpool *stk_spool_new (const char *parent);

/* Removes the folder in the background, unless it has been handed over. */
void stk_spool_free (StkSpool *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkSpool, stk_spool_free)

/* Main thread only. `process` belongs to `capture`, which is the same at each call. */
void stk_spool_append (StkSpool *self, const StkCapture *capture, StkRecordedProcess *process,
                       GBytes *chunks);
gboolean stk_spool_is_empty (const StkSpool *self);

/* Gives each process its trace as an artefact, and hands the folder over to be completed. FALSE if
 * there is no folder, or if it failed and has been removed. Blocks. */
gboolean stk_spool_close (StkSpool *self, const StkCapture *capture, StkDestination *destination);

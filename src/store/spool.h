/* A report folder that takes a sampler's chunks as they come, so that it opens even if Stakeout is
 * killed. The disk is written on a thread of its own. What the disk refuses stays in memory. */
#pragma once

#include "model/capture.h"
#include "store/destination.h"

typedef struct StkSpool StkSpool;

/* The folder is made in `parent` when the first chunk comes. */
StkSpool *stk_spool_new (const char *parent);

/* Removes the folder in the background, unless it has been closed. */
void stk_spool_free (StkSpool *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkSpool, stk_spool_free)

/* Main thread only. `process` belongs to `capture`, which is the same at each call. */
void stk_spool_append (StkSpool *self, const StkCapture *capture, StkRecordedProcess *process,
                       GBytes *chunks);
gboolean stk_spool_is_empty (const StkSpool *self);

/* The folder's path once it is closed, if it holds samples and has not been removed; else NULL. */
const char *stk_spool_get_folder (const StkSpool *self);

/* The rest block, and no chunk may follow them. */

/* Lends the folder out to be completed, with the traces where they are. That works once, and not if
 * the disk has refused anything. */
gboolean stk_spool_close (StkSpool *self, const StkCapture *capture, StkDestination *destination);

/* Writes the traces into another folder, with what the disk refused. */
void stk_spool_copy (const StkSpool *self, const StkCapture *capture, StkDestination *destination);

/* Removes the folder, unless it is `report`, the one that has been completed. */
void stk_spool_give_way (StkSpool *self, const char *report);

/* Writes a report folder. */
#pragma once

#include "model/capture.h"
#include "store/error.h"
#include "store/spool.h"

#include <gio/gio.h>

/* Makes py-spy-report-<name>-<timestamp> in `parent`, and `parent` if need be, and returns its
 * absolute path. Blocks. After a failure nothing is left behind, and since the capture is only
 * read, it can be written somewhere else.
 *
 * It saves each process's artefacts. Samples that have none are saved in speedscope's format.
 * Secrets in command lines are masked, and local variables are left out unless `keep_locals`.
 *
 * A record of several processes goes to the first of them. On opening, its samples are shared out
 * by pid, and a pid that the capture lacks becomes a process too. */
char *stk_capture_write (const StkCapture *self, const char *parent, gboolean keep_locals,
                         GError **error);

/* The same, with the traces in `spool`, which may be NULL. The first call completes the folder that
 * the spool has begun in `parent`. If that fails, the folder stays until a later call has saved the
 * report somewhere. */
char *stk_capture_write_spooled (const StkCapture *self, StkSpool *spool, const char *parent,
                                 gboolean keep_locals, GError **error);

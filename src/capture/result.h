/* What can be done with the evidence from a dump or a live view. */
#pragma once

#include "profile/evidence.h"

#include <gio/gio.h>

/* Translated lines that name each process or host that could not be read, and why. NULL when there
 * is none. */
char *stk_result_dup_failures (const StkEvidence *evidence);

/* Writes a report folder into `parent`, and gives its path. Locals are left out unless asked for.
 */
void stk_result_save_async (StkEvidence *evidence, const char *parent, gboolean keep_locals,
                            GAsyncReadyCallback callback, gpointer user_data);
char *stk_result_save_finish (GAsyncResult *result, GError **error);

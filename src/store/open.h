/* Opens report folders and profiles. */
#pragma once

#include "store/error.h"
#include "store/open-context.h"

/* Opens the files as one set. Each is a report folder, its report.json, a profile of any format or
 * a folder of profiles, here or in S3; NULL stands for standard input. It fails only if nothing can
 * be used, with an error of this layer, of formats, or G_IO_ERROR_CANCELLED. Blocks. */
StkReport *stk_report_open (GFile *const *files, guint n_files, StkOpenFlags flags,
                            GCancellable *cancellable, GError **error);

/* The same for command-line arguments: paths, URIs, and "-" for standard input. */
StkReport *stk_report_open_arguments (const char *const *arguments, StkOpenFlags flags,
                                      GError **error);

/* `progress` may be NULL. It is called with `user_data` in the caller's main context, and never
 * after `callback` or once `cancellable` is cancelled. */
void stk_report_open_async (GFile *const *files, guint n_files, StkOpenFlags flags,
                            GCancellable *cancellable, StkOpenProgress progress,
                            GAsyncReadyCallback callback, gpointer user_data);
StkReport *stk_report_open_finish (GAsyncResult *result, GError **error);

/* Text that was pasted, as if it were a file called `name`. stk_report_open_finish() ends the
 * second. */
StkReport *stk_report_open_text (GBytes *text, const char *name, GCancellable *cancellable,
                                 GError **error);
void stk_report_open_text_async (GBytes *text, const char *name, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer user_data);

/* stk_report_open(), with `progress` called on the calling thread. */
StkReport *stk_report_open_with_progress (GFile *const *files, guint n_files, StkOpenFlags flags,
                                          GCancellable *cancellable, StkOpenProgress progress,
                                          gpointer progress_data, GError **error);

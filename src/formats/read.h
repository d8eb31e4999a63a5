/* Reads a profile of any format. The format is recognised by content, also when it is gzipped or
 * UTF-16. These calls block: use them on a worker thread. Several may run at once. */
#pragma once

#include "formats/error.h"
#include "formats/read-options.h"
#include "model/profile/profile.h"

#include <gio/gio.h>

/* Each gives a profile, or NULL and an error. With `notes` NULL, any damage is an error.
 *
 * A profile has at least one process, and every stack is in a thread; a format that marks neither
 * gets one of each, with id -1. A valid file without samples gives a profile whose total is 0.
 * A stack dump gives one sample for each thread. `name` is for messages. */
StkProfile *stk_read_file (GFile *file, const StkReadOptions *options, StkReadNotes *notes,
                           GCancellable *cancellable, GError **error);
StkProfile *stk_read_stream (GInputStream *stream, const char *name, const StkReadOptions *options,
                             StkReadNotes *notes, GCancellable *cancellable, GError **error);
StkProfile *stk_read_bytes (GBytes *bytes, const char *name, const StkReadOptions *options,
                            StkReadNotes *notes, GCancellable *cancellable, GError **error);

/* Whether it starts like a profile, or cannot be read to tell. Blocks. */
gboolean stk_file_may_be_profile (GFile *file, GCancellable *cancellable);

/* py-spy's `dump`, as JSON or as text. */
#pragma once

#include "formats/error.h"
#include "model/dump.h"

/* The dump of one process; of the first, if `bytes` holds several. `name` is for messages. */
StkDump *stk_dump_read (GBytes *bytes, const char *name, GError **error);

/* JSON as `py-spy dump --json` writes it, less the members that a StkDump does not keep. */
GBytes *stk_dump_write (const StkDump *dump, gboolean with_locals);

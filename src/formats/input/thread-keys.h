/* Finds or adds the processes and threads that a file mentions again and again. */
#pragma once

#include "formats/input/reader.h"

/* One with an id is known by that, and keeps the last name given; one with id -1 is known by its
 * name. `name` may be NULL. */
guint32 stk_reader_find_process (StkReader *reader, gint64 pid, const char *name);
guint32 stk_reader_find_thread (StkReader *reader, guint32 process, gint64 tid, const char *name);

/* For a format that marks neither processes nor threads. */
guint32 stk_reader_only_thread (StkReader *reader);

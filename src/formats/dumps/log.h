/* The lines of a log, a ticket or a terminal session, as a reader of it would see them. */
#pragma once

#include "formats/input/reader.h"

typedef struct StkLog StkLog;

StkLog *stk_log_new (StkReader *reader);
void stk_log_free (StkLog *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkLog, stk_log_free)

/* Passes quickly over the lines that cannot be the start of a dump. */
void stk_log_skip (StkLog *self);

/* The next line without colours, no-break spaces and trailing blanks, or NULL. A record of a log in
 * JSON gives the lines of its message. The line may be changed, and holds until the next call. */
char *stk_log_read_line (StkLog *self);

/* Whether the last line was the end of the file, with no line break after it. */
gboolean stk_log_ends_abruptly (const StkLog *self);

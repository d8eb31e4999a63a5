/* The lines of a log, a ticket or a terminal session, as a reader of it would see them. */
#pragma once

#include "formats/input/reader.h"

typedef struct StkLog StkLog;

/* `first_line` is one that was taken from the reader already, or NULL. */
StkLog *stk_log_new (StkReader *reader, const char *first_line);
void stk_log_free (StkLog *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkLog, stk_log_free)

/* Passes quickly over the lines that cannot be the start of a dump. */
void stk_log_skip (StkLog *self);

/* The next line without decoration and trailing blanks, or NULL. A quoted message gives its own
 * lines. The line may be changed, and holds until the next call. */
char *stk_log_read_line (StkLog *self);

/* Whether the last line was the end of the file, with no line break after it. */
gboolean stk_log_ends_abruptly (const StkLog *self);

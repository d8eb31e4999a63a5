/* Puts threads together from the lines of one writer, such as one container of a Compose log. */
#pragma once

#include "formats/dumps/line.h"
#include "formats/dumps/series.h"
#include "formats/input/reader.h"

typedef struct StkLogWriter StkLogWriter;

StkLogWriter *stk_log_writer_new (StkReader *reader, GArray *found, const char *name);
void stk_log_writer_free (StkLogWriter *self);

/* FALSE if the line only looks like part of a dump. `n_others` counts the lines of the whole text
 * so far that were neither part of one nor a program's log. */
gboolean stk_log_writer_take (StkLogWriter *self, const StkDumpLine *line, guint64 n_others);
void stk_log_writer_take_blank (StkLogWriter *self);

/* Ends the thread or the JSON document that is being read. */
void stk_log_writer_flush (StkLogWriter *self);

gboolean stk_log_writer_has_dump (const StkLogWriter *self);

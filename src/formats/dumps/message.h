/* Text that a line of a log holds as a quoted string: in JSON, in logfmt or as Python's repr(). */
#pragma once

#include <glib.h>

/* Adds the lines of that text to `lines`, each after the name of its writer where the record has
 * one. Adds nothing if the line is to be read as it is. */
void stk_message_unwrap (const char *line, GQueue *lines);

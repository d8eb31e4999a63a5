/* Text around a JSON or XML document: a title, or py-spy's status lines when it writes to stdout.
 */
#pragma once

#include "formats/input/reader.h"

/* Whether a line is blank or a status line of py-spy. */
gboolean stk_preamble_is_noise (const char *line);

/* The first of `openers` that starts one of the first few lines, or NULL. */
const char *stk_preamble_find_end (const char *head, const char *openers);

/* Moves there, and warns if that passes over more than noise. */
void stk_preamble_skip (StkReader *reader, const char *openers);

/* JSON laid out to be read, and small enough to hand to a language model: whatever fits on a line
 * stays on one, and a number has no more digits than it needs. */
#pragma once

#include "base/json.h"

/* The finished document, with a final newline. `tight` leaves out the spaces within lines. */
char *stk_json_to_compact_text (JsonBuilder *builder, gboolean tight);

/* With its quotes. */
void stk_json_append_string (GString *out, const char *text);

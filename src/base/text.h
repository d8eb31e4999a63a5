/* Keeps names, frames and paths as plain text wherever they are written. */
#pragma once

#include <glib.h>

/* One line of valid UTF-8 for a label or a terminal: control characters, and those that reorder
 * text, are spelled out ("\n", "\x1b", "\u202e"). NULL gives "". */
char *stk_text_printable (const char *text);

/* Safe in element content and in quoted attributes of SVG, HTML and Pango markup. Characters that
 * XML forbids are spelled out. */
void stk_text_append_xml (GString *out, const char *text);

/* Safe in a Markdown paragraph, heading or table cell. */
void stk_text_append_markdown (GString *out, const char *text);

/* One quoted CSV field that a spreadsheet does not take for a formula. */
void stk_text_append_csv (GString *out, const char *text);

/* The columns that valid UTF-8 takes in a terminal. */
guint stk_text_width (const char *text);

/* "0-2, 4-7" from numbers in any order. */
char *stk_text_ranges (const int *numbers, guint n_numbers);

/* Whether `text` holds, in any case, the result of g_utf8_casefold(). Both are valid UTF-8. */
gboolean stk_text_holds (const char *text, const char *folded_part);

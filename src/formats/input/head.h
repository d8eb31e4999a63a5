/* The start of a file, from which its format is recognised. */
#pragma once

#include "formats/input/reader.h"

typedef struct
{
  const char *text; /* followed by a NUL */
  gsize length;
  gboolean is_whole; /* nothing follows it */
} StkHead;

/* At least `size` bytes, if there are that many. They hold until the reader moves. */
StkHead stk_head_peek (StkReader *reader, gsize size);

/* Whether the file is JSON with a member called `key`, at any depth. */
gboolean stk_head_has_key (StkHead head, const char *key);

/* The character that opens the JSON document, or NUL. */
char stk_head_json_opener (StkHead head);

/* The first few hundred whole lines, without blank ones, comments and trailing blanks. */
GStrv stk_head_lines (StkHead head);

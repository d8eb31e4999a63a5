#pragma once

#include <glib.h>

/* The flags for a pattern on one line, which may not be valid UTF-8. By default the byte 0x85,
 * which is part of many letters, would count as a line break. */
#define STK_REGEX_LINE (G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY)

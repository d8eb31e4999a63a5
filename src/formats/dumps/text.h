/* Finds the dumps of py-spy, faulthandler, PyStack, gdb and pytest-timeout in any text. */
#pragma once

#include "formats/dumps/series.h"
#include "formats/input/reader.h"

/* Searches the rest of the input, and adds to `found` (StkFoundDump). */
void stk_read_dump_text (StkReader *reader, const char *first_line, GArray *found);

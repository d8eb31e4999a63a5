/* py-spy's two ways to print a dump. Each adds one StkDump for each process to `dumps`. */
#pragma once

#include "formats/input/head.h"
#include "model/dump.h"

gboolean stk_is_dump_json (StkHead head);
void stk_read_dump_json (StkReader *reader, GPtrArray *dumps);

gboolean stk_is_dump_text (StkHead head);
void stk_read_dump_text (StkReader *reader, GPtrArray *dumps);

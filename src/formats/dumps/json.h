/* `py-spy dump --json`: an array of threads. */
#pragma once

#include "formats/dumps/series.h"
#include "formats/input/head.h"

gboolean stk_is_dump_json (StkHead head);

/* Reads as many documents as follow each other, with at most a few lines between them. FALSE
 * if there is none. */
gboolean stk_read_dump_json (StkReader *reader, StkDumpSeries *series);

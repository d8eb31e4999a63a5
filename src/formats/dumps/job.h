/* Turns the dumps that one file holds into the processes of a job. */
#pragma once

#include "formats/dumps/series.h"
#include "formats/input/reader.h"

/* Takes the dumps out of `found` (StkFoundDump). The profile gets one sample for each thread, and
 * the reader the dumps of each process. */
void stk_dumps_make_job (StkReader *reader, GArray *found);

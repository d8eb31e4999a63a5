/* Names the processes of imported dumps where their pids do not tell them apart. */
#pragma once

#include "store/open-context.h"

/* In containers every process may have pid 1, and some dumpers give none. Such a process is named
 * for its file, as "node3.txt", or for its place in it, as "all.txt#3". */
void stk_tell_dumps_apart (StkOpenContext *context, StkCapture *capture, const GArray *sources);

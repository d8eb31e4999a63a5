/* Reads the files in a report folder's "probe". Any thread. */
#pragma once

#include "samplers/probe/trace.h"
#include "store/problems.h"

/* NULL if it holds nothing, or if it is not whole and py-spy's record can stand in
 * (`has_fallback`). Whatever is wrong with it goes into `problems`. */
StkTrace *stk_traces_read (GFile *root, const char *path, const StkRecordedProcess *process,
                           gboolean has_fallback, StkProblems *problems, GCancellable *cancellable);

/* As stk_trace_read_variables(); NULL if the file cannot be read. */
GStrv stk_traces_read_variables (GFile *root, const char *path, GCancellable *cancellable);

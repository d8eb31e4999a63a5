/* Lines of the form `root;...;leaf figure`, as in collapsed stacks and Austin's output. */
#pragma once

#include "formats/input/labels.h"

/* Where the figure starts: after the last blank, or at the start of a line without frames. */
const char *stk_stack_line_find_figure (const char *line, gsize length);

/* Reads a count that ends at a NUL or at one of `terminators`. */
gboolean stk_stack_line_parse_count (const char *figure, const char *terminators, double *count);

/* Follows the labels before `figure`. FALSE if the stack is too deep. */
gboolean stk_stack_line_follow (StkReader *reader, StkLabels *labels, const char *line,
                                const char *figure, StkPath *path);

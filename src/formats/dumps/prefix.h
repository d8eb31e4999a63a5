/* What Compose, srun, pdsh, Ray, a logger or a mail program put in front of a line. */
#pragma once

#include <glib.h>

/* Without what changes from line to line, such as the time, and without blanks at the ends. All
 * lines of one writer give the same text. */
char *stk_prefix_dup_writer (const char *prefix);

/* That text without the numbers that stand alone and are no rank, in case they count the lines. */
char *stk_prefix_dup_without_counters (const char *writer);

/* Each gives -1 if the writer's name says nothing of the kind. */
int stk_prefix_find_rank (const char *writer);
int stk_prefix_find_pid (const char *writer);

/* Whether the line has a time, a level or a progress bar, so that no person wrote it. */
gboolean stk_prefix_marks_log_line (const char *line);

/* The words that may name a host or a container: "node3" for "> node3:". */
GStrv stk_prefix_split_names (const char *writer, gboolean with_rank);

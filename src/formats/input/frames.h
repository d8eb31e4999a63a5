/* The ways in which profilers spell a function, its file and its line. */
#pragma once

#include "model/profile/profile.h"

/* Whether a frame is compiled code, judged by its looks. `file` may be NULL. */
gboolean stk_frames_is_native (const char *name, const char *file, guint32 line);

/* A line number from a file; 0 if it cannot be one. */
guint32 stk_frames_line (gint64 number);

/* A function of the profile, from a name that may be qualified. */
guint32 stk_frames_add_function (StkProfile *profile, const char *label, const char *file,
                                 gboolean native);

/* Each returns a frame of the profile. */
guint32 stk_frames_add (StkProfile *profile, const char *name, const char *file, guint32 line);

/* `py::name:file` from Python's perf trampolines, or a native symbol of `library`. */
guint32 stk_frames_add_symbol (StkProfile *profile, const char *symbol, const char *library);

/* `name (file:line)`, `file(line): name`, `py::name:file`, or a bare name. `name (file)` counts
 * only with `line_is_optional`, as free text may end in parentheses too. */
guint32 stk_frames_add_label (StkProfile *profile, const char *label, gboolean line_is_optional);

/* These cut `text` in place, or leave it alone. The first gives 0 and the second NULL then. */
guint32 stk_frames_cut_line (char *text);      /* "...:12" */
char *stk_frames_cut_parentheses (char *text); /* "... (inside)" */

/* Python's qualified names, such as "Model.forward" and "score.<locals>.<genexpr>". Some profilers
 * write them and others only the bare name, as does py-spy before 0.4.3 or on Python before 3.11.
 */
#pragma once

#include <glib.h>

/* The end of `label` that is the bare name; all of it unless it is the qualified name of a function
 * in a Python source file. `file` may be NULL. */
const char *stk_qualname_find_name (const char *label, const char *file, gboolean native);

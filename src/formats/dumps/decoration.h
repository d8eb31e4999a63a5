/* What terminals, web pages and people add to the lines of a dump. */
#pragma once

#include <glib.h>

/* Takes out colour codes, markup and remarks, and turns unusual blanks into plain ones. */
void stk_decoration_remove (GString *line);

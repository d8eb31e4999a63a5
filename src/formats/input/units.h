/* The names that files give to units of time. */
#pragma once

#include <glib.h>

/* How many of "ms", "microseconds" and the like make a second; 0 for any other name, or NULL. */
double stk_units_per_second (const char *name);

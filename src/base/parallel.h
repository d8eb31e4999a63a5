#pragma once

#include <glib.h>

/* Calls `func` for each of the items, on all cores and in the caller's locale, and waits. */
void stk_run_parallel (gpointer *items, guint n_items, GFunc func, gpointer user_data);

/* A line of code with a button that copies it. */
#pragma once

#include <gtk/gtk.h>

GtkWidget *stk_copy_line_new (const char *text);

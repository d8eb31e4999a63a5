#pragma once

#include <gtksourceview/gtksource.h>

/* Turns syntax colours on, for as long as they are safe. */
void stk_source_buffer_highlight (GtkSourceBuffer *buffer);

/* A few lines of source, with one of them marked. */
#pragma once

#include "analysis/source/excerpt.h"

#include <gtk/gtk.h>

GtkWidget *stk_excerpt_view_new (const StkExcerpt *excerpt);

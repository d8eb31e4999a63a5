/* The margin that gives each line's share of the time, with what it calls. */
#pragma once

#include "model/profile/table.h"

#include <gtksourceview/gtksource.h>

#define STK_TYPE_SHARE_GUTTER (stk_share_gutter_get_type ())
G_DECLARE_FINAL_TYPE (StkShareGutter, stk_share_gutter, STK, SHARE_GUTTER, GtkSourceGutterRenderer)

/* Takes `lines` over, which is from stk_table_lines(). */
void stk_share_gutter_set_lines (StkShareGutter *self, StkTable *lines);

/* 0 for a line without samples. Lines count from 1. */
double stk_share_gutter_get_share (StkShareGutter *self, guint32 line);

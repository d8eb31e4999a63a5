/* Puts a widget's children side by side, equally wide, or under each other where that is too tight.
 */
#pragma once

#include <gtk/gtk.h>

/* A column is at least `digits` wide, so that larger text gets more room. */
void stk_lay_out_in_columns (GtkWidget *widget, int digits);

/* The drawn part of one row of a picture: its bar, or its curve. */
#pragma once

#include "analysis/summary/picture/picture.h"

#include <gtk/gtk.h>

#define STK_TYPE_PICTURE_BAR (stk_picture_bar_get_type ())
G_DECLARE_FINAL_TYPE (StkPictureBar, stk_picture_bar, STK, PICTURE_BAR, GtkWidget)

/* It borrows both. */
GtkWidget *stk_picture_bar_new (const StkPicture *picture, const StkPictureRow *row);

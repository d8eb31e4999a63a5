/* Shows a StkPicture. A row that stands for a function activates page.show-function. */
#pragma once

#include "analysis/summary/picture/picture.h"

#include <gtk/gtk.h>

/* It borrows the picture. */
GtkWidget *stk_picture_view_new (const StkPicture *picture);

/* The processes of a report with their thumbnails. Selecting some filters every view. */
#pragma once

#include "ui/explorer/exploration.h"

#include <adwaita.h>

#define STK_TYPE_THUMBNAIL_LIST (stk_thumbnail_list_get_type ())
G_DECLARE_FINAL_TYPE (StkThumbnailList, stk_thumbnail_list, STK, THUMBNAIL_LIST, AdwBin)

GtkWidget *stk_thumbnail_list_new (StkExploration *exploration);

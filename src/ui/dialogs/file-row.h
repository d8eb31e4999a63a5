/* A row that holds one report or profile, picked from the recent ones or from a chooser. */
#pragma once

#include <adwaita.h>

#define STK_TYPE_FILE_ROW (stk_file_row_get_type ())
G_DECLARE_FINAL_TYPE (StkFileRow, stk_file_row, STK, FILE_ROW, AdwActionRow)

/* NULL until there is one. */
const char *stk_file_row_get_uri (StkFileRow *self);
void stk_file_row_set_uri (StkFileRow *self, const char *uri);

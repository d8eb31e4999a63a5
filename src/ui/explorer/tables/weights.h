/* The cells that the tables of functions and the call tree have in common. */
#pragma once

#include "model/profile/table.h"
#include "ui/explorer/tables/sheet.h"

typedef enum
{
  STK_COLUMN_FUNCTION,
  STK_COLUMN_OWN_SHARE,
  STK_COLUMN_TOTAL_SHARE,
  STK_COLUMN_OWN_TIME,
  STK_COLUMN_TOTAL_TIME,
  STK_COLUMN_CALLS,
  STK_COLUMN_FILE,
  STK_COLUMN_STATES,
  STK_N_WEIGHT_COLUMNS,
} StkWeightColumn;

extern const StkColumn stk_weight_columns[STK_N_WEIGHT_COLUMNS];

/* Shares are of `whole`. */
void stk_weights_fill (const StkProfile *profile, const StkRow *row, double whole,
                       StkWeightColumn column, StkCellContent *content);

/* Names the columns of time by the profile's unit, and shows calls only where they are known. */
void stk_weights_fit_columns (StkSheet *sheet, const StkProfile *profile, gboolean has_calls);

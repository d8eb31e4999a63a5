#include "config.h"

#include "ui/explorer/tables/weights.h"

#include "model/profile/flame.h"
#include "ui/explorer/common/figures.h"

#include <glib/gi18n.h>

const StkColumn stk_weight_columns[STK_N_WEIGHT_COLUMNS] = {
  { N_ ("Function"), 12 },
  /* Translators: the share of time spent in a function itself, without what it calls. */
  { N_ ("Own"), 7, TRUE },
  /* Translators: the share of time spent in a function and all that it calls. */
  { N_ ("Total"), 7, TRUE },
  { N_ ("Own Time"), 8, TRUE },
  { N_ ("Total Time"), 8, TRUE },
  { N_ ("Calls"), 8, TRUE },
  { N_ ("File"), 10 },
  { N_ ("Own Time by State"), 18 },
};

void
stk_weights_fill (const StkProfile *profile, const StkRow *row, double whole,
                  StkWeightColumn column, StkCellContent *content)
{
  g_return_if_fail (row != NULL);
  g_return_if_fail (content != NULL);

  const StkFunction *function = stk_profile_function (profile, row->function);
  double weight = column == STK_COLUMN_OWN_SHARE || column == STK_COLUMN_OWN_TIME ? row->self
                                                                                  : row->total;

  switch (column)
    {
    case STK_COLUMN_FUNCTION:
      content->text = g_strdup (stk_function_get_label (function));
      content->colour = stk_flame_colour (function, stk_palette_is_dark ());
      break;
    case STK_COLUMN_OWN_SHARE:
    case STK_COLUMN_TOTAL_SHARE:
      content->bar = stk_share (weight, whole);
      content->text = stk_format_share (content->bar);
      content->dim = weight == 0;
      break;
    case STK_COLUMN_OWN_TIME:
    case STK_COLUMN_TOTAL_TIME:
      content->text = stk_format_time (profile, weight);
      content->dim = weight == 0;
      break;
    case STK_COLUMN_CALLS:
      content->text = row->calls > 0 ? g_strdup_printf ("%'" G_GUINT64_FORMAT, row->calls) : NULL;
      break;
    case STK_COLUMN_STATES:
      memcpy (content->states, row->states, sizeof row->states);
      content->text = stk_format_states (row->states);
      break;
    default:
      content->text = stk_format_place (function->file, row->line);
      content->dim = TRUE;
    }
}

void
stk_weights_fit_columns (StkSheet *sheet, const StkProfile *profile, gboolean has_calls)
{
  gboolean timed = stk_weights_are_timed (profile);

  g_return_if_fail (STK_IS_SHEET (sheet));

  gtk_column_view_column_set_title (stk_sheet_get_column (sheet, STK_COLUMN_OWN_TIME),
                                    timed ? _ ("Own Time") : _ ("Own Samples"));
  gtk_column_view_column_set_title (stk_sheet_get_column (sheet, STK_COLUMN_TOTAL_TIME),
                                    timed ? _ ("Total Time") : _ ("Total Samples"));
  gtk_column_view_column_set_visible (stk_sheet_get_column (sheet, STK_COLUMN_CALLS), has_calls);
}

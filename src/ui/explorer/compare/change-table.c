#include "config.h"

#include "ui/explorer/compare/change-table.h"

#include "base/order.h"
#include "base/text.h"
#include "model/profile/flame.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/tables/sheet.h"

#include <glib/gi18n.h>
#include <math.h>

struct _StkChangeTable
{
  AdwBin parent_instance;
  StkSheet *sheet;
  const StkDiff *diff;
  double largest;
};

static guint selected_signal;

G_DEFINE_FINAL_TYPE (StkChangeTable, stk_change_table, ADW_TYPE_BIN)

enum
{
  FUNCTION,
  OWN_CHANGE,
  BEFORE,
  AFTER,
  TOTAL_CHANGE,
  VERDICT,
  N_COLUMNS,
};

static const StkColumn columns[N_COLUMNS] = {
  { N_ ("Function"), 10 },
  { N_ ("Own Change"), 10, TRUE },
  { N_ ("Before"), 8, TRUE },
  { N_ ("After"), 8, TRUE },
  { N_ ("Total Change"), 10, TRUE },
  /* Translators: whether a change is larger than sampling noise. */
  { N_ ("Verdict"), 10, TRUE },
};

static const StkDiffRow *
row_of (StkChangeTable *self, guint32 row)
{
  return &g_array_index (self->diff->rows, StkDiffRow, row);
}

static double
size_of (const StkChange *change)
{
  return fabs (change->after - change->before);
}

static void
fill_change (StkChangeTable *self, const StkChange *change, StkCellContent *content)
{
  content->text = stk_format_change (self->diff->basis, change);
  content->dim = change->noise;
  content->bar = change->noise ? 0 : stk_share (size_of (change), self->largest);
  content->colour = stk_flame_change_colour (change->after > change->before ? 1 : -1,
                                             stk_palette_is_dark ());
}

static void
fill (gpointer owner, guint32 index, guint column, StkCellContent *content)
{
  StkChangeTable *self = owner;
  const StkDiffRow *row = row_of (self, index);

  content->dim = row->self.noise && row->total.noise;
  if (column == FUNCTION)
    {
      content->text = g_strdup (stk_diff_row_get_label (row));
      content->detail = stk_format_place (row->file, 0);
    }
  else if (column == VERDICT)
    content->text = g_strdup (content->dim ? _ ("Within noise") : _ ("Changed"));
  else if (column == BEFORE || column == AFTER)
    content->text = stk_format_side (self->diff->basis,
                                     column == BEFORE ? row->self.before : row->self.after);
  else
    fill_change (self, column == OWN_CHANGE ? &row->self : &row->total, content);
}

static double
sort_key (const StkDiffRow *row, guint column)
{
  const double keys[N_COLUMNS] = { 0,
                                   size_of (&row->self),
                                   row->self.before,
                                   row->self.after,
                                   size_of (&row->total),
                                   !row->self.noise || !row->total.noise };

  return keys[column];
}

static int
compare (gpointer owner, guint32 first, guint32 second, guint column)
{
  const StkDiffRow *a = row_of (owner, first), *b = row_of (owner, second);

  if (column == FUNCTION)
    return g_ascii_strcasecmp (stk_diff_row_get_label (a), stk_diff_row_get_label (b));
  return stk_compare_numbers (sort_key (a, column), sort_key (b, column));
}

static void
row_selected_cb (StkChangeTable *self, guint32 row)
{
  if (row_of (self, row)->function != STK_NONE)
    g_signal_emit (self, selected_signal, 0, row_of (self, row)->function, 0);
}

static void
stk_change_table_class_init (StkChangeTableClass *klass)
{
  selected_signal = g_signal_new ("function-selected", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST,
                                  0, NULL, NULL, NULL, G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_UINT);
}

static void
stk_change_table_init (StkChangeTable *self)
{
  static const StkSheetKind kind = { columns, N_COLUMNS, fill, compare };

  self->sheet = stk_sheet_new (&kind, self, _ ("Largest Changes"));
  stk_sheet_sort_by (self->sheet, OWN_CHANGE);
  stk_follow (self->sheet, "row-selected", row_selected_cb, self);
  adw_bin_set_child (ADW_BIN (self),
                     stk_section_new (_ ("Largest Changes"), GTK_WIDGET (self->sheet)));
}

void
stk_change_table_set_diff (StkChangeTable *self, const StkDiff *diff, const char *before_title,
                           const char *after_title)
{
  g_return_if_fail (STK_IS_CHANGE_TABLE (self));
  g_return_if_fail (diff != NULL);

  self->diff = diff;
  self->largest = 0;
  for (guint32 i = 0; i < diff->rows->len; i++)
    self->largest = MAX (
        self->largest, MAX (size_of (&row_of (self, i)->self), size_of (&row_of (self, i)->total)));
  stk_change_table_filter (self, "", STK_NONE);
  gtk_column_view_column_set_title (stk_sheet_get_column (self->sheet, BEFORE), before_title);
  gtk_column_view_column_set_title (stk_sheet_get_column (self->sheet, AFTER), after_title);
}

void
stk_change_table_filter (StkChangeTable *self, const char *search, guint32 function)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree char *folded = g_utf8_casefold (search, -1);
  guint32 selected = STK_NONE;

  g_return_if_fail (STK_IS_CHANGE_TABLE (self));

  for (guint32 i = 0; self->diff != NULL && i < self->diff->rows->len; i++)
    {
      const StkDiffRow *row = row_of (self, i);

      if (stk_text_holds (stk_diff_row_get_label (row), folded)
          || stk_text_holds (row->file, folded))
        g_array_append_val (rows, i);
      if (function != STK_NONE && row->function == function)
        selected = i;
    }
  stk_sheet_set_rows (self->sheet, rows, selected);
  stk_sheet_select (self->sheet, selected);
  stk_sheet_set_placeholder (self->sheet,
                             *search ? _ ("No function matches the search") : _ ("No differences"));
}

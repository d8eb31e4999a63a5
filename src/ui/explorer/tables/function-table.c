#include "config.h"

#include "ui/explorer/tables/function-table.h"

#include "base/order.h"
#include "model/profile/package.h"
#include "model/profile/tree.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/tables/weights.h"

#include <glib/gi18n.h>

/* The widths, in digits, that the table needs to show its times and its files; and how much more
 * with states. */
#define WIDTH_FOR_TIMES 64
#define WIDTH_FOR_FILES 48
#define WIDTH_OF_STATES 24

struct _StkFunctionTable
{
  AdwBin parent_instance;
  StkSheet *sheet;
  StkProfile *profile;
  StkTable table;
  StkTints *tints;
  guint32 function;
  gboolean compact;
  gboolean only_own; /* it leaves out the functions without time of their own */
  char *search;
  char *placeholder;
};

static guint selected_signal, activated_signal;

G_DEFINE_FINAL_TYPE (StkFunctionTable, stk_function_table, ADW_TYPE_BIN)

static const StkRow *
row_of (StkFunctionTable *self, guint32 row)
{
  return &g_array_index (self->table.rows, StkRow, row);
}

static guint32
find_selected (StkFunctionTable *self)
{
  for (guint32 i = 0; i < self->table.rows->len; i++)
    if (row_of (self, i)->function == self->function)
      return i;
  return STK_NONE;
}

static void
fill (gpointer owner, guint32 index, guint column, StkCellContent *content)
{
  StkFunctionTable *self = owner;
  const StkRow *row = row_of (self, index);

  stk_weights_fill (self->profile, row, self->table.total, column, content);
  if (self->tints != NULL && column == STK_COLUMN_FUNCTION)
    content->colour = stk_tints_get_function_colour (self->tints, row->function,
                                                     stk_palette_is_dark ());
  if (self->compact && column == STK_COLUMN_FUNCTION)
    content->detail = stk_format_place (stk_profile_function (self->profile, row->function)->file,
                                        row->line);
}

static int
compare (gpointer owner, guint32 first, guint32 second, guint column)
{
  StkFunctionTable *self = owner;
  const StkRow *a = row_of (self, first), *b = row_of (self, second);
  const StkFunction *f = stk_profile_function (self->profile, a->function);
  const StkFunction *g = stk_profile_function (self->profile, b->function);

  switch (column)
    {
    case STK_COLUMN_FUNCTION:
      return g_ascii_strcasecmp (stk_function_get_label (f), stk_function_get_label (g));
    case STK_COLUMN_FILE:
      return strcmp (stk_file_shorten (f->file), stk_file_shorten (g->file));
    case STK_COLUMN_OWN_SHARE:
    case STK_COLUMN_OWN_TIME:
      return stk_compare_numbers (a->self, b->self);
    case STK_COLUMN_STATES:
      return stk_compare_numbers (b->states[STK_STATE_RUNNING], a->states[STK_STATE_RUNNING]);
    case STK_COLUMN_CALLS:
      return stk_compare_numbers (a->calls, b->calls);
    default:
      return stk_compare_numbers (a->total, b->total);
    }
}

static void
show_column (StkFunctionTable *self, StkWeightColumn column, gboolean visible)
{
  gtk_column_view_column_set_visible (stk_sheet_get_column (self->sheet, column), visible);
}

static gboolean
fit_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  StkFunctionTable *self = STK_FUNCTION_TABLE (widget);
  gboolean has_states = self->profile != NULL && stk_profile_has_states (self->profile);
  int digits = gtk_widget_get_width (widget) / stk_font_digit_width (widget, STK_FONT_NORMAL)
               - (has_states ? WIDTH_OF_STATES : 0);

  if (gtk_widget_get_width (widget) == 0)
    return G_SOURCE_REMOVE;
  show_column (self, STK_COLUMN_OWN_TIME, digits >= WIDTH_FOR_TIMES);
  show_column (self, STK_COLUMN_TOTAL_TIME, digits >= WIDTH_FOR_TIMES);
  show_column (self, STK_COLUMN_FILE, digits >= WIDTH_FOR_FILES);
  return G_SOURCE_REMOVE;
}

/* Columns cannot come and go in the middle of a layout. */
static void
queue_fit (StkFunctionTable *self)
{
  gtk_widget_add_tick_callback (GTK_WIDGET (self), fit_tick, NULL, NULL);
}

static void
show_rows (StkFunctionTable *self)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  gboolean searching = self->table.rows->len > 0 && self->search != NULL && *self->search != '\0';
  g_autofree guint8 *matches = searching ? stk_profile_search (self->profile, self->search) : NULL;
  gboolean has_calls = FALSE;

  for (guint32 i = 0; i < self->table.rows->len; i++)
    {
      has_calls |= row_of (self, i)->calls > 0;
      if (matches != NULL ? matches[row_of (self, i)->function]
                          : !self->only_own || row_of (self, i)->self > 0)
        g_array_append_val (rows, i);
    }
  stk_sheet_set_rows (self->sheet, rows, find_selected (self));
  stk_sheet_set_placeholder (self->sheet,
                             searching ? _ ("No function matches the search") : self->placeholder);
  if (self->profile == NULL || self->compact)
    return;
  stk_weights_fit_columns (self->sheet, self->profile, has_calls);
  show_column (self, STK_COLUMN_STATES, stk_profile_has_states (self->profile));
  queue_fit (self);
}

static void
row_selected_cb (StkFunctionTable *self, guint32 row)
{
  self->function = row_of (self, row)->function;
  g_signal_emit (self, selected_signal, 0, self->function, row_of (self, row)->line);
}

static void
row_activated_cb (StkFunctionTable *self, guint32 row)
{
  g_signal_emit (self, activated_signal, 0, row_of (self, row)->function, row_of (self, row)->line);
}

/* The selected function's id in another profile. */
static guint32
follow_selection (StkFunctionTable *self, const StkProfile *profile)
{
  if (profile == self->profile)
    return self->function;
  if (profile == NULL || self->profile == NULL || self->function == STK_NONE)
    return STK_NONE;

  const StkFunction *selected = stk_profile_function (self->profile, self->function);

  return stk_profile_find_named (profile, stk_function_get_label (selected), selected->file,
                                 selected->first_line);
}

static void
finalize (GObject *object)
{
  StkFunctionTable *self = STK_FUNCTION_TABLE (object);

  g_clear_pointer (&self->profile, stk_profile_unref);
  g_array_unref (self->table.rows);
  g_clear_pointer (&self->tints, stk_tints_unref);
  g_free (self->search);
  g_free (self->placeholder);
  G_OBJECT_CLASS (stk_function_table_parent_class)->finalize (object);
}

static void
stk_function_table_class_init (StkFunctionTableClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  GTK_WIDGET_CLASS (klass)->grab_focus = stk_widget_focus_first_child;

  selected_signal = g_signal_new ("function-selected", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_UINT);
  activated_signal = g_signal_new ("function-activated", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_UINT);
}

static void
stk_function_table_init (StkFunctionTable *self)
{
  self->table.rows = g_array_new (FALSE, FALSE, sizeof (StkRow));
  self->function = STK_NONE;
  self->placeholder = g_strdup (_ ("No samples"));
}

static StkFunctionTable *
create (const StkSheetKind *kind, const char *label, StkWeightColumn order)
{
  StkFunctionTable *self = g_object_new (STK_TYPE_FUNCTION_TABLE, NULL);

  self->sheet = stk_sheet_new (kind, self, label);
  stk_sheet_sort_by (self->sheet, order);
  stk_follow (self->sheet, "row-selected", row_selected_cb, self);
  stk_follow (self->sheet, "row-activated", row_activated_cb, self);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->sheet));
  return self;
}

GtkWidget *
stk_function_table_new (void)
{
  static const StkSheetKind kind = { stk_weight_columns, STK_N_WEIGHT_COLUMNS, fill, compare };
  StkFunctionTable *self = create (&kind, _ ("Functions"), STK_COLUMN_OWN_SHARE);

  stk_follow (stk_sheet_get_hadjustment (self->sheet), "notify::page-size", queue_fit, self);
  return GTK_WIDGET (self);
}

GtkWidget *
stk_function_table_new_compact (const char *label, gboolean by_total)
{
  static const StkSheetKind kind = { stk_weight_columns, STK_COLUMN_TOTAL_SHARE + 1, fill,
                                     compare };
  StkFunctionTable *self = create (&kind, label,
                                   by_total ? STK_COLUMN_TOTAL_SHARE : STK_COLUMN_OWN_SHARE);

  self->compact = TRUE;
  self->only_own = !by_total;
  show_column (self, by_total ? STK_COLUMN_OWN_SHARE : STK_COLUMN_TOTAL_SHARE, FALSE);
  return GTK_WIDGET (self);
}

void
stk_function_table_set_table (StkFunctionTable *self, StkProfile *profile, const StkTable *table)
{
  g_return_if_fail (STK_IS_FUNCTION_TABLE (self));

  StkProfile *old = self->profile;

  self->function = follow_selection (self, profile);
  self->profile = profile ? stk_profile_ref (profile) : NULL;
  g_clear_pointer (&old, stk_profile_unref);
  g_array_set_size (self->table.rows, 0);
  if (table != NULL)
    {
      g_array_append_vals (self->table.rows, table->rows->data, table->rows->len);
      self->table.total = table->total;
    }
  show_rows (self);
}

void
stk_function_table_set_tints (StkFunctionTable *self, StkTints *tints)
{
  g_return_if_fail (STK_IS_FUNCTION_TABLE (self));

  stk_tints_set (&self->tints, tints);
}

void
stk_function_table_set_search (StkFunctionTable *self, const char *text)
{
  g_return_if_fail (STK_IS_FUNCTION_TABLE (self));

  g_free (self->search);
  self->search = g_strdup (text);
  show_rows (self);
}

void
stk_function_table_select (StkFunctionTable *self, guint32 function)
{
  g_return_if_fail (STK_IS_FUNCTION_TABLE (self));

  self->function = function;
  if (self->compact)
    stk_sheet_mark (self->sheet, find_selected (self));
  else
    stk_sheet_select (self->sheet, find_selected (self));
}

void
stk_function_table_set_placeholder (StkFunctionTable *self, const char *text)
{
  g_return_if_fail (STK_IS_FUNCTION_TABLE (self));

  g_free (self->placeholder);
  self->placeholder = g_strdup (text);
  stk_sheet_set_placeholder (self->sheet, text);
}

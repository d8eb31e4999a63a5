#include "config.h"

#include "ui/explorer/tables/sheet.h"

#include "ui/explorer/common/widgets.h"

#include <glib/gi18n.h>

struct _StkSheet
{
  AdwBin parent_instance;
  const StkSheetKind *kind;
  gpointer owner;
  GtkColumnView *view;
  GtkWidget *placeholder;
  GListStore *positions;
  GtkSingleSelection *selection;
  GHashTable *bound; /* GtkListItem -> its column */
  GArray *rows;
  gboolean updating;

  guint sort_column;
  int sort_direction; /* 1, -1, or 0 for the owner's order */
};

enum
{
  ROW_SELECTED,
  ROW_ACTIVATED,
  ROW_TOGGLED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (StkSheet, stk_sheet, ADW_TYPE_BIN)

typedef struct
{
  StkSheet *sheet;
  guint index;
} Column;

static guint32
row_at (StkSheet *self, guint position)
{
  return position < self->rows->len ? g_array_index (self->rows, guint32, position) : STK_NONE;
}

static guint
position_of (StkSheet *self, guint32 row)
{
  for (guint i = 0; i < self->rows->len; i++)
    if (row_at (self, i) == row)
      return i;
  return GTK_INVALID_LIST_POSITION;
}

static void
fill_cell (gpointer item, gpointer data, gpointer unused)
{
  const Column *column = data;
  StkSheet *self = column->sheet;
  guint32 row = row_at (self, gtk_list_item_get_position (item));
  StkCellContent content = { 0 };

  if (row != STK_NONE)
    self->kind->fill (self->owner, row, column->index, &content);
  stk_cell_set_content (STK_CELL (gtk_list_item_get_child (item)), &content);
}

static void
refill (StkSheet *self)
{
  g_hash_table_foreach (self->bound, fill_cell, NULL);
}

static void
emit_for (StkSheet *self, guint signal, guint position)
{
  if (row_at (self, position) != STK_NONE)
    g_signal_emit (self, signals[signal], 0, row_at (self, position));
}

static void
toggled_cb (GtkWidget *cell, GtkListItem *item)
{
  emit_for (STK_SHEET (gtk_widget_get_ancestor (cell, STK_TYPE_SHEET)), ROW_TOGGLED,
            gtk_list_item_get_position (item));
}

static void
setup_cb (GtkListItemFactory *factory, GtkListItem *item, Column *column)
{
  const StkColumn *about = &column->sheet->kind->columns[column->index];
  GtkWidget *cell = stk_cell_new (about->digits, about->numeric);

  g_signal_connect_object (cell, "toggled", G_CALLBACK (toggled_cb), item, 0);
  gtk_list_item_set_child (item, cell);
}

static void
bind_cb (GtkListItemFactory *factory, GtkListItem *item, Column *column)
{
  g_hash_table_insert (column->sheet->bound, item, column);
  fill_cell (item, column, NULL);
}

static void
unbind_cb (GtkListItemFactory *factory, GtkListItem *item, Column *column)
{
  g_hash_table_remove (column->sheet->bound, item);
}

/* GTK 4.8 does not say which column sorts, so each column's sorter only makes itself known. */
static int
note_column (gconstpointer a, gconstpointer b, gpointer data)
{
  const Column *column = data;

  column->sheet->sort_column = column->index;
  return 1;
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  StkSheet *self = data;

  return self->sort_direction
         * self->kind->compare (self->owner, *(const guint32 *) a, *(const guint32 *) b,
                                self->sort_column);
}

static void
set_selected (StkSheet *self, guint position)
{
  self->updating = TRUE;
  gtk_single_selection_set_selected (self->selection, position);
  self->updating = FALSE;
}

static void
scroll_to (StkSheet *self, guint position)
{
  for (GtkWidget *child = gtk_widget_get_first_child (GTK_WIDGET (self->view)); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (GTK_IS_LIST_VIEW (child) && position < self->rows->len)
      stk_list_scroll_to (child, position);
}

static void
sorter_changed_cb (StkSheet *self, GtkSorterChange change, GtkSorter *sorter)
{
  guint earlier = self->sort_column;

  self->sort_direction = gtk_sorter_compare (sorter, self, sorter);
  if (self->sort_direction == 0)
    return;
  if (self->sort_column != earlier && self->sort_direction > 0
      && self->kind->columns[self->sort_column].numeric)
    {
      stk_sheet_sort_by (self, self->sort_column);
      return;
    }
  stk_sheet_set_rows (self, g_array_ref (self->rows), stk_sheet_get_selected (self));
  scroll_to (self, 0);
}

static void
selected_cb (StkSheet *self)
{
  if (!self->updating)
    emit_for (self, ROW_SELECTED, gtk_single_selection_get_selected (self->selection));
}

static void
activate_cb (StkSheet *self, guint position)
{
  emit_for (self, ROW_ACTIVATED, position);
}

static void
add_column (StkSheet *self, guint index)
{
  const StkColumn *about = &self->kind->columns[index];
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn)
      view_column = gtk_column_view_column_new (_ (about->title), factory);
  Column *column = g_memdup2 (&(Column){ self, index }, sizeof (Column));

  g_object_set_data_full (G_OBJECT (factory), "column", column, g_free);
  g_signal_connect (factory, "setup", G_CALLBACK (setup_cb), column);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cb), column);
  g_signal_connect (factory, "unbind", G_CALLBACK (unbind_cb), column);
  g_object_set (view_column, "expand", !about->numeric, "resizable", !about->numeric, NULL);
  if (self->kind->compare != NULL)
    {
      g_autoptr (GtkCustomSorter) sorter = gtk_custom_sorter_new (note_column, column, NULL);

      gtk_column_view_column_set_sorter (view_column, GTK_SORTER (sorter));
    }
  gtk_column_view_append_column (self->view, view_column);
}

/* On the selected row, so that the arrow keys go on from there. */
static gboolean
grab_focus (GtkWidget *widget)
{
  StkSheet *self = STK_SHEET (widget);
  guint selected = gtk_single_selection_get_selected (self->selection);
  GHashTableIter iter;
  gpointer item;

  g_hash_table_iter_init (&iter, self->bound);
  while (g_hash_table_iter_next (&iter, &item, NULL))
    if (gtk_list_item_get_position (item) == (selected < self->rows->len ? selected : 0))
      return gtk_widget_grab_focus (
          gtk_widget_get_parent (gtk_widget_get_parent (gtk_list_item_get_child (item))));
  return gtk_widget_child_focus (GTK_WIDGET (self->view), GTK_DIR_TAB_FORWARD);
}

static void
finalize (GObject *object)
{
  StkSheet *self = STK_SHEET (object);

  g_hash_table_unref (self->bound);
  g_array_unref (self->rows);
  G_OBJECT_CLASS (stk_sheet_parent_class)->finalize (object);
}

static void
stk_sheet_class_init (StkSheetClass *klass)
{
  static const char *const names[N_SIGNALS] = { "row-selected", "row-activated", "row-toggled" };

  G_OBJECT_CLASS (klass)->finalize = finalize;
  GTK_WIDGET_CLASS (klass)->grab_focus = grab_focus;
  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new (names[i], G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                               NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
stk_sheet_init (StkSheet *self)
{
  GtkWidget *overlay = gtk_overlay_new ();

  stk_explorer_load_style ();
  self->rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->bound = g_hash_table_new (NULL, NULL);

  self->positions = g_list_store_new (G_TYPE_OBJECT);
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->positions));
  g_object_set (self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
  self->view = GTK_COLUMN_VIEW (gtk_column_view_new (GTK_SELECTION_MODEL (self->selection)));
  gtk_column_view_set_reorderable (self->view, FALSE);
  gtk_widget_add_css_class (GTK_WIDGET (self->view), "sheet");

  self->placeholder = stk_paragraph_new ("", "dim-label");
  g_object_set (self->placeholder, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER,
                "justify", GTK_JUSTIFY_CENTER, "margin-top", 24, "margin-start", 12, "margin-end",
                12, NULL);
  gtk_overlay_set_child (GTK_OVERLAY (overlay), stk_scroller_new (GTK_WIDGET (self->view)));
  gtk_overlay_add_overlay (GTK_OVERLAY (overlay), self->placeholder);
  adw_bin_set_child (ADW_BIN (self), overlay);

  stk_follow (self->selection, "notify::selected", selected_cb, self);
  stk_follow (self->view, "activate", activate_cb, self);
  stk_follow (adw_style_manager_get_default (), "notify::dark", refill, self);
}

StkSheet *
stk_sheet_new (const StkSheetKind *kind, gpointer owner, const char *label)
{
  StkSheet *self = g_object_new (STK_TYPE_SHEET, NULL);

  g_return_val_if_fail (kind != NULL, NULL);

  self->kind = kind;
  self->owner = owner;
  stk_widget_set_label (self->view, label);
  for (guint i = 0; i < kind->n_columns; i++)
    add_column (self, i);
  stk_follow (gtk_column_view_get_sorter (self->view), "changed", sorter_changed_cb, self);
  return self;
}

void
stk_sheet_set_rows (StkSheet *self, GArray *rows, guint32 selected)
{
  g_return_if_fail (STK_IS_SHEET (self));
  g_return_if_fail (rows != NULL);

  g_array_unref (self->rows);
  self->rows = rows;
  if (self->sort_direction != 0)
    g_array_sort_with_data (rows, compare_rows, self);
  refill (self);
  self->updating = TRUE;
  stk_positions_resize (self->positions, rows->len);
  stk_sheet_mark (self, selected);
  gtk_widget_set_visible (self->placeholder, rows->len == 0);
}

void
stk_sheet_mark (StkSheet *self, guint32 row)
{
  g_return_if_fail (STK_IS_SHEET (self));

  set_selected (self, position_of (self, row));
}

void
stk_sheet_select (StkSheet *self, guint32 row)
{
  g_return_if_fail (STK_IS_SHEET (self));

  guint position = position_of (self, row);

  set_selected (self, position);
  scroll_to (self, position);
}

guint32
stk_sheet_get_selected (StkSheet *self)
{
  g_return_val_if_fail (STK_IS_SHEET (self), STK_NONE);

  return row_at (self, gtk_single_selection_get_selected (self->selection));
}

GtkColumnViewColumn *
stk_sheet_get_column (StkSheet *self, guint column)
{
  g_return_val_if_fail (STK_IS_SHEET (self), NULL);

  g_autoptr (GtkColumnViewColumn)
      found = g_list_model_get_item (gtk_column_view_get_columns (self->view), column);

  return found;
}

void
stk_sheet_sort_by (StkSheet *self, guint column)
{
  g_return_if_fail (STK_IS_SHEET (self));

  gtk_column_view_sort_by_column (self->view, stk_sheet_get_column (self, column),
                                  self->kind->columns[column].numeric ? GTK_SORT_DESCENDING
                                                                      : GTK_SORT_ASCENDING);
}

GtkAdjustment *
stk_sheet_get_hadjustment (StkSheet *self)
{
  g_return_val_if_fail (STK_IS_SHEET (self), NULL);

  return gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self->view));
}

void
stk_sheet_set_placeholder (StkSheet *self, const char *text)
{
  g_return_if_fail (STK_IS_SHEET (self));

  gtk_label_set_text (GTK_LABEL (self->placeholder), text);
}

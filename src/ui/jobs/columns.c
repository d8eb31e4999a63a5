#include "config.h"

#include "ui/jobs/columns.h"

#include "base/order.h"
#include "ui/compat.h"
#include "ui/jobs/describe.h"
#include "ui/jobs/model.h"

#include <glib/gi18n.h>

static double
get_pid (StkJobItem *item)
{
  return item->typical->pid;
}

static double
get_rank (StkJobItem *item)
{
  return item->typical->rank >= 0 ? item->typical->rank : G_MAXINT;
}

static double
get_cpu (StkJobItem *item)
{
  return item->cpu_percent;
}

static double
get_memory (StkJobItem *item)
{
  return item->memory;
}

static double
get_age (StkJobItem *item)
{
  return item->age;
}

const StkJobColumn stk_job_columns[STK_N_JOB_COLUMNS] = {
  { "name", N_ ("Name"), 180, FALSE, stk_job_item_dup_name },
  { "host", N_ ("Host"), 130, FALSE, stk_job_item_dup_host },
  { "pid", N_ ("PID"), 84, TRUE, stk_job_item_dup_pid, get_pid },
  { "rank", N_ ("Rank"), 72, TRUE, stk_job_item_dup_rank, get_rank },
  { "cpu", N_ ("CPU %"), 80, TRUE, stk_job_item_dup_cpu, get_cpu },
  { "memory", N_ ("Memory"), 100, TRUE, stk_job_item_dup_memory, get_memory },
  { "age", N_ ("Age"), 80, TRUE, stk_job_item_dup_age, get_age },
  { "user", N_ ("User"), 100, FALSE, stk_job_item_dup_user },
  { "runtime", N_ ("Runtime"), 110, FALSE, stk_job_item_dup_runtime },
};

static int
compare_items (gconstpointer first, gconstpointer second, gpointer user_data)
{
  const StkJobColumn *column = user_data;
  StkJobItem *a = (StkJobItem *) first;
  StkJobItem *b = (StkJobItem *) second;
  g_autofree char *a_key = NULL;
  g_autofree char *b_key = NULL;
  g_autofree char *a_text = NULL;
  g_autofree char *b_text = NULL;

  if (column->value != NULL)
    return stk_compare_numbers (column->value (a), column->value (b));

  /* These keys put "Rank 2" before "Rank 10". */
  a_text = column->format (a);
  b_text = column->format (b);
  a_key = g_utf8_collate_key_for_filename (a_text, -1);
  b_key = g_utf8_collate_key_for_filename (b_text, -1);
  return gtk_ordering_from_cmpfunc (strcmp (a_key, b_key));
}

/* One cell's widgets. Only the name column has more than `label`. */
typedef struct
{
  const StkJobColumn *column;
  GtkLabel *label;
  GtkTreeExpander *expander;
  GtkLabel *note;
  GtkWidget *lock;
  GSignalGroup *item_signals;
} Cell;

static void
cell_free (gpointer data)
{
  Cell *cell = data;

  g_object_unref (cell->item_signals);
  g_free (cell);
}

/* A label that is given the text it has does not redraw. */
static void
cell_update (Cell *cell, StkJobItem *item)
{
  g_autofree char *text = cell->column->format (item);
  g_autofree char *note = NULL;

  gtk_label_set_label (cell->label, text);
  if (cell->expander == NULL)
    return;
  note = stk_job_item_dup_note (item);
  gtk_label_set_label (cell->note, note);
  gtk_widget_set_visible (cell->lock, item->locked);
}

static GtkLabel *
label_new (float xalign, const char *css_class)
{
  GtkLabel *label = g_object_new (GTK_TYPE_LABEL, "xalign", xalign, "ellipsize",
                                  PANGO_ELLIPSIZE_END, "single-line-mode", TRUE, NULL);

  gtk_widget_add_css_class (GTK_WIDGET (label), css_class);
  return label;
}

static GtkWidget *
build_name (Cell *cell)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8));

  cell->label = label_new (0, "name");
  cell->note = label_new (0, "dim-label");
  /* The note takes only the room that the name leaves. */
  g_object_set (cell->note, "hexpand", TRUE, "max-width-chars", 1, NULL);
  cell->lock = g_object_new (GTK_TYPE_IMAGE, "icon-name", "changes-prevent-symbolic",
                             "tooltip-text", _ ("Needs permission"), NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (cell->lock), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Needs permission"), -1);
  gtk_widget_add_css_class (cell->lock, "dim-label");
  gtk_box_append (box, GTK_WIDGET (cell->label));
  gtk_box_append (box, cell->lock);
  gtk_box_append (box, GTK_WIDGET (cell->note));
  cell->expander = g_object_new (GTK_TYPE_TREE_EXPANDER, "child", box, "focusable", FALSE, NULL);
  return GTK_WIDGET (cell->expander);
}

static void
setup_cb (GtkListItemFactory *factory, GtkListItem *list_item, const StkJobColumn *column)
{
  Cell *cell = g_new0 (Cell, 1);

  cell->column = column;
  cell->item_signals = g_signal_group_new (STK_TYPE_JOB_ITEM);
  g_signal_group_connect_swapped (cell->item_signals, "changed", G_CALLBACK (cell_update), cell);
  g_object_set_data_full (G_OBJECT (list_item), "cell", cell, cell_free);
  if (column == stk_job_columns)
    gtk_list_item_set_child (list_item, build_name (cell));
  else
    {
      cell->label = label_new (column->numeric, column->numeric ? "numeric" : "text");
      gtk_list_item_set_child (list_item, GTK_WIDGET (cell->label));
    }
}

static void
bind_cb (GtkListItemFactory *factory, GtkListItem *list_item, gpointer user_data)
{
  Cell *cell = g_object_get_data (G_OBJECT (list_item), "cell");
  GtkTreeListRow *row = gtk_list_item_get_item (list_item);
  StkJobItem *item = stk_job_row_get_item (row);

  if (item == NULL)
    return;
  g_signal_group_set_target (cell->item_signals, item);
  cell_update (cell, item);
  if (cell->expander == NULL)
    return;
  gtk_tree_expander_set_list_row (cell->expander, row);
  g_object_set_data (G_OBJECT (row), "expander", cell->expander);
  if (item->process == NULL)
    gtk_widget_add_css_class (GTK_WIDGET (cell->label), "job");
}

static void
unbind_cb (GtkListItemFactory *factory, GtkListItem *list_item, gpointer user_data)
{
  Cell *cell = g_object_get_data (G_OBJECT (list_item), "cell");
  GtkTreeListRow *row = cell->expander ? gtk_tree_expander_get_list_row (cell->expander) : NULL;

  g_signal_group_set_target (cell->item_signals, NULL);
  if (row == NULL)
    return;
  if (stk_job_row_get_cell (row) == GTK_WIDGET (cell->expander))
    g_object_set_data (G_OBJECT (row), "expander", NULL);
  gtk_tree_expander_set_list_row (cell->expander, NULL);
  gtk_widget_remove_css_class (GTK_WIDGET (cell->label), "job");
}

GtkWidget *
stk_job_row_get_cell (GtkTreeListRow *row)
{
  return g_object_get_data (G_OBJECT (row), "expander");
}

GtkColumnViewColumn *
stk_job_column_new (const StkJobColumn *column)
{
  g_return_val_if_fail (column != NULL, NULL);

  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkSorter)
      sorter = GTK_SORTER (gtk_custom_sorter_new (compare_items, (gpointer) column, NULL));
  GtkColumnViewColumn *result;

  g_signal_connect (factory, "setup", G_CALLBACK (setup_cb), (gpointer) column);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cb), NULL);
  g_signal_connect (factory, "unbind", G_CALLBACK (unbind_cb), NULL);
  result = gtk_column_view_column_new (_ (column->title), factory);
  /* A fixed width spares measuring every cell at each refresh. */
  g_object_set (result, "sorter", sorter, "fixed-width", stk_scale_with_text (column->width),
                "expand", column == stk_job_columns, "resizable", column != stk_job_columns, NULL);
  return result;
}

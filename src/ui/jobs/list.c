#include "ui/jobs/list.h"

#include "ui/compat.h"
#include "ui/jobs/columns.h"

#define NAME_WIDTH_WANTED 260

struct _StkJobList
{
  AdwBin parent_instance;

  GtkColumnView *view;
  GtkColumnViewColumn *columns[STK_N_JOB_COLUMNS];
  StkJobModel *model;
};

G_DEFINE_FINAL_TYPE (StkJobList, stk_job_list, ADW_TYPE_BIN)

StkJobModel *
stk_job_list_get_model (StkJobList *self)
{
  g_return_val_if_fail (STK_IS_JOB_LIST (self), NULL);

  return self->model;
}

/* GTK 4.8 has no call to scroll to a row or focus it, so that goes through the inner list. */
static GtkWidget *
get_inner_list (StkJobList *self)
{
  GtkWidget *child = gtk_widget_get_first_child (GTK_WIDGET (self->view));

  while (!GTK_IS_LIST_VIEW (child))
    child = gtk_widget_get_next_sibling (child);
  return child;
}

static GtkWidget *
get_row_widget (StkJobList *self, GtkTreeListRow *row)
{
  GtkWidget *widget = stk_job_row_get_cell (row);

  while (widget != NULL && gtk_widget_get_parent (widget) != get_inner_list (self))
    widget = gtk_widget_get_parent (widget);
  return widget;
}

static guint
find_row (StkJobList *self, GtkTreeListRow *wanted)
{
  GtkTreeListRow *row;
  guint position = 0;

  while ((row = stk_job_model_get_row (self->model, position)) != NULL && row != wanted)
    position++;
  return position;
}

/* The row with the focus, else the first selected one, else the first. */
static guint
get_cursor (StkJobList *self)
{
  GtkWidget *focus = gtk_widget_get_focus_child (get_inner_list (self));
  g_autoptr (GtkBitset)
      selection = gtk_selection_model_get_selection (stk_job_model_get_rows (self->model));
  GtkTreeListRow *row;

  for (guint i = 0; focus != NULL && (row = stk_job_model_get_row (self->model, i)) != NULL; i++)
    if (get_row_widget (self, row) == focus)
      return i;
  return gtk_bitset_is_empty (selection) ? 0 : gtk_bitset_get_minimum (selection);
}

static gboolean
show_row (StkJobList *self, guint position, gboolean focus)
{
  GtkTreeListRow *row = stk_job_model_get_row (self->model, position);
  GtkWidget *widget;

  if (row == NULL)
    return FALSE;
  gtk_widget_activate_action (get_inner_list (self), "list.scroll-to-item", "u", position);
  widget = get_row_widget (self, row);
  return focus && widget != NULL && gtk_widget_grab_focus (widget);
}

void
stk_job_list_update (StkJobList *self, GPtrArray *jobs, StkLockedFunc locked, gpointer user_data)
{
  g_return_if_fail (STK_IS_JOB_LIST (self));

  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view));
  gboolean at_top = gtk_adjustment_get_value (scroll) == 0;
  g_autoptr (GtkTreeListRow)
      first = g_list_model_get_item (G_LIST_MODEL (stk_job_model_get_rows (self->model)), 0);

  stk_job_model_update (self->model, jobs, locked, user_data);
  if (at_top && first != NULL && first != stk_job_model_get_row (self->model, 0))
    show_row (self, 0, FALSE);
}

void
stk_job_list_select (StkJobList *self, guint position, gboolean focus)
{
  g_return_if_fail (STK_IS_JOB_LIST (self));

  if (stk_job_model_get_row (self->model, position) == NULL)
    return;
  gtk_widget_activate_action (get_inner_list (self), "list.select-item", "(ubb)", position, FALSE,
                              FALSE);
  show_row (self, position, focus);
}

void
stk_job_list_sort (StkJobList *self, const char *id)
{
  g_return_if_fail (STK_IS_JOB_LIST (self));

  gtk_column_view_sort_by_column (self->view, NULL, GTK_SORT_ASCENDING);
  for (guint i = 0; i < STK_N_JOB_COLUMNS; i++)
    if (g_str_equal (stk_job_columns[i].id, id))
      gtk_column_view_sort_by_column (self->view, self->columns[i],
                                      g_str_equal (id, "cpu") || g_str_equal (id, "memory")
                                          ? GTK_SORT_DESCENDING
                                          : GTK_SORT_ASCENDING);
}

/* GTK 4.8 keeps room for a hidden column that has a fixed width. */
static void
show_column (StkJobList *self, guint index, gboolean visible)
{
  if (gtk_column_view_column_get_visible (self->columns[index]) != visible)
    g_object_set (self->columns[index], "visible", visible, "fixed-width",
                  visible ? stk_scale_with_text (stk_job_columns[index].width) : 0, NULL);
}

void
stk_job_list_fit (StkJobList *self, int width, gboolean several_hosts)
{
  static const char *const by_worth[] = { "cpu",  "pid",     "host", "memory",
                                          "user", "runtime", "rank", "age" };
  int room = width - stk_scale_with_text (NAME_WIDTH_WANTED);

  g_return_if_fail (STK_IS_JOB_LIST (self));

  for (guint k = 0; k < G_N_ELEMENTS (by_worth); k++)
    for (guint i = 0; i < STK_N_JOB_COLUMNS; i++)
      if (g_str_equal (stk_job_columns[i].id, by_worth[k]))
        {
          gboolean wanted = several_hosts || !g_str_equal (by_worth[k], "host");

          room -= wanted ? stk_scale_with_text (stk_job_columns[i].width) : 0;
          show_column (self, i, wanted && room >= 0);
        }
}

static void
activate_cb (StkJobList *self, guint position)
{
  if (!gtk_selection_model_is_selected (stk_job_model_get_rows (self->model), position))
    stk_job_list_select (self, position, TRUE);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.record", NULL);
}

static gboolean
move_cb (GtkWidget *widget, GVariant *step, gpointer user_data)
{
  StkJobList *self = STK_JOB_LIST (widget);

  stk_job_list_select (self, get_cursor (self) + g_variant_get_int32 (step), TRUE);
  return TRUE;
}

static gboolean
toggle_cb (GtkWidget *widget, GVariant *arguments, gpointer user_data)
{
  StkJobList *self = STK_JOB_LIST (widget);
  GtkTreeListRow *row = stk_job_model_get_row (self->model, get_cursor (self));

  if (row != NULL)
    gtk_tree_list_row_set_expanded (row, !gtk_tree_list_row_get_expanded (row));
  return TRUE;
}

/* Inwards expands. Outwards collapses, or else goes to the parent. */
static gboolean
sideways_cb (GtkWidget *widget, GVariant *rightwards, gpointer user_data)
{
  StkJobList *self = STK_JOB_LIST (widget);
  GtkTreeListRow *row = stk_job_model_get_row (self->model, get_cursor (self));
  gboolean inwards = (g_variant_get_int32 (rightwards) > 0)
                     != (gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL);
  g_autoptr (GtkTreeListRow) parent = row != NULL ? gtk_tree_list_row_get_parent (row) : NULL;

  if (row != NULL && (inwards || gtk_tree_list_row_get_expanded (row)))
    gtk_tree_list_row_set_expanded (row, inwards);
  else if (parent != NULL)
    stk_job_list_select (self, find_row (self, parent), TRUE);
  return TRUE;
}

/* These come before the rows' own use of the keys. */
static void
add_keys (StkJobList *self)
{
  static const struct
  {
    guint key;
    GtkShortcutFunc func;
    int argument;
  } keys[] = {
    { GDK_KEY_j, move_cb, 1 },         { GDK_KEY_k, move_cb, -1 },
    { GDK_KEY_space, toggle_cb },      { GDK_KEY_Right, sideways_cb, 1 },
    { GDK_KEY_Left, sideways_cb, -1 },
  };
  GtkEventController *controller = gtk_shortcut_controller_new ();

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    gtk_shortcut_controller_add_shortcut (
        GTK_SHORTCUT_CONTROLLER (controller),
        gtk_shortcut_new_with_arguments (gtk_keyval_trigger_new (keys[i].key, 0),
                                         gtk_callback_action_new (keys[i].func, NULL, NULL), "i",
                                         keys[i].argument));
  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
}

/* A column has no property for this. Its title is the last child of the header. */
static void
align_last_title_to_end (StkJobList *self)
{
  GtkWidget *header = gtk_widget_get_first_child (GTK_WIDGET (self->view));
  GtkWidget *title = gtk_widget_get_last_child (header);

  if (title != NULL)
    gtk_widget_set_halign (gtk_widget_get_first_child (title), GTK_ALIGN_END);
}

static gboolean
stk_job_list_grab_focus (GtkWidget *widget)
{
  return show_row (STK_JOB_LIST (widget), get_cursor (STK_JOB_LIST (widget)), TRUE);
}

static void
stk_job_list_finalize (GObject *object)
{
  stk_job_model_free (STK_JOB_LIST (object)->model);

  G_OBJECT_CLASS (stk_job_list_parent_class)->finalize (object);
}

static void
stk_job_list_class_init (StkJobListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = stk_job_list_finalize;
  widget_class->grab_focus = stk_job_list_grab_focus;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/jobs/list.ui");
  gtk_widget_class_bind_template_child (widget_class, StkJobList, view);
  gtk_widget_class_bind_template_callback (widget_class, activate_cb);
}

static void
stk_job_list_init (StkJobList *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  for (guint i = 0; i < STK_N_JOB_COLUMNS; i++)
    {
      g_autoptr (GtkColumnViewColumn) column = stk_job_column_new (&stk_job_columns[i]);

      self->columns[i] = column;
      gtk_column_view_append_column (self->view, column);
      if (stk_job_columns[i].numeric)
        align_last_title_to_end (self);
    }
  self->model = stk_job_model_new (gtk_column_view_get_sorter (self->view));
  gtk_column_view_set_model (self->view, stk_job_model_get_rows (self->model));
  add_keys (self);
}

#include "config.h"

#include "ui/explorer/result/thumbnail-list.h"

#include "analysis/naming.h"
#include "analysis/summary/like-processes.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/result/thumbnail.h"

#include <glib/gi18n.h>

struct _StkThumbnailList
{
  AdwBin parent_instance;
  StkExploration *exploration;
  StkReport *report;
  GtkToggleButton *all;
  GtkWidget *list;
  GtkSelectionModel *selection;
  GListStore *positions;
  GPtrArray *rows; /* for each, a GArray of its processes (guint32) */
  gboolean merged;
  GtkBitset *at_fault;
  gboolean updating;
};

G_DEFINE_FINAL_TYPE (StkThumbnailList, stk_thumbnail_list, ADW_TYPE_BIN)

typedef struct
{
  GtkWidget *name, *warning, *thumbnail, *outcome;
} Row;

static void
setup_cb (StkThumbnailList *self, GtkListItem *item)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 3);
  GtkWidget *heading = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  Row row = {
    stk_line_new ("", "caption-heading"),
    gtk_image_new_from_icon_name ("dialog-warning-symbolic"),
    g_object_new (STK_TYPE_THUMBNAIL, NULL),
    stk_paragraph_new ("", "caption"),
  };

  g_object_set (row.name, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars",
                1, NULL);
  g_object_set (row.outcome, "ellipsize", PANGO_ELLIPSIZE_END, "lines", 4, "max-width-chars", 1,
                NULL);
  gtk_widget_add_css_class (row.warning, "warning");
  gtk_widget_set_tooltip_text (row.warning, _ ("At Fault"));
  stk_widget_set_label (row.warning, _ ("At Fault"));
  gtk_box_append (GTK_BOX (heading), row.name);
  gtk_box_append (GTK_BOX (heading), row.warning);
  gtk_box_append (GTK_BOX (box), heading);
  gtk_box_append (GTK_BOX (box), row.thumbnail);
  gtk_box_append (GTK_BOX (box), row.outcome);
  g_object_set_data_full (G_OBJECT (item), "row", g_memdup2 (&row, sizeof row), g_free);
  stk_follow (self->exploration, "changed", gtk_widget_queue_draw, row.thumbnail);
  gtk_list_item_set_child (item, box);
}

static char *
dup_tooltip (const StkReport *report, const StkRecordedProcess *recorded)
{
  g_autofree char *id = stk_process_dup_id (recorded->info);
  g_autofree char *process = recorded->info->pid < 0
                                 ? NULL
                                 : g_strdup_printf (C_ ("name", "Process %s"), id);

  return stk_tooltip_markup (stk_report_get_label (report, recorded), process, NULL);
}

static void
bind_cb (StkThumbnailList *self, GtkListItem *item)
{
  const Row *row = g_object_get_data (G_OBJECT (item), "row");
  const GArray *members = g_ptr_array_index (self->rows, gtk_list_item_get_position (item));
  const StkRecordedProcess *process = stk_capture_process (self->report->capture,
                                                           g_array_index (members, guint32, 0));
  g_autofree char *name = members->len > 1
                              ? stk_name_processes (self->report->capture, members,
                                                    STK_NAME_OPENING)
                              : g_strdup (stk_report_get_label (self->report, process));
  g_autofree char *outcome = stk_recorded_process_dup_message (process);
  g_autofree char *tooltip = members->len > 1 ? stk_tooltip_markup (
                                 name, _ ("These are alike. The thumbnail is of the first."), NULL)
                                              : dup_tooltip (self->report, process);

  stk_line_set_text (GTK_LABEL (row->name), name);
  gtk_widget_set_tooltip_markup (row->name, tooltip);
  gtk_widget_set_visible (row->warning, gtk_bitset_contains (self->at_fault, process->index));
  stk_thumbnail_set_process (STK_THUMBNAIL (row->thumbnail),
                             stk_exploration_get_state (self->exploration), process);
  gtk_widget_set_visible (row->thumbnail, process->total > 0);
  gtk_label_set_text (GTK_LABEL (row->outcome), outcome ? outcome : _ ("No samples"));
  gtk_widget_set_tooltip_text (row->outcome, outcome);
  gtk_widget_set_visible (row->outcome, outcome != NULL || process->total <= 0);
}

static void
selection_changed_cb (StkThumbnailList *self)
{
  g_autoptr (GtkBitset) chosen = gtk_bitset_new_empty ();

  if (self->updating)
    return;
  for (guint i = 0; i < self->rows->len; i++)
    {
      const GArray *members = g_ptr_array_index (self->rows, i);

      for (guint j = 0; j < members->len && gtk_selection_model_is_selected (self->selection, i);
           j++)
        gtk_bitset_add (chosen, g_array_index (members, guint32, j));
    }
  stk_exploration_choose_processes (self->exploration, chosen);
}

static void
all_clicked_cb (StkThumbnailList *self)
{
  stk_exploration_choose_processes (self->exploration, NULL);
}

static GPtrArray *
list_each (const StkCapture *capture)
{
  GPtrArray *rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  for (guint32 i = 0; i < capture->processes->len; i++)
    g_ptr_array_add (rows, g_array_append_vals (g_array_new (FALSE, FALSE, sizeof i), &i, 1));
  return rows;
}

static void
make_rows (StkThumbnailList *self, gboolean merged)
{
  self->updating = TRUE;
  stk_positions_resize (self->positions, 0);
  g_clear_pointer (&self->rows, g_ptr_array_unref);
  self->merged = merged;
  self->rows = merged ? stk_like_processes_list (self->report->analysis, 1)
                      : list_each (self->report->capture);
  stk_positions_resize (self->positions, self->rows->len);
  self->updating = FALSE;
}

/* The rows that hold any of these processes. */
static GtkBitset *
find_rows (StkThumbnailList *self, const GtkBitset *processes)
{
  GtkBitset *found = gtk_bitset_new_empty ();

  for (guint i = 0; i < self->rows->len; i++)
    {
      const GArray *members = g_ptr_array_index (self->rows, i);

      for (guint j = 0; j < members->len; j++)
        if (gtk_bitset_contains (processes, g_array_index (members, guint32, j)))
          gtk_bitset_add (found, i);
    }
  return found;
}

static void
changed_cb (StkThumbnailList *self, StkChanges changes)
{
  const StkViewState *state = stk_exploration_get_state (self->exploration);

  if (state->merge_like != self->merged)
    make_rows (self, state->merge_like);

  g_autoptr (GtkBitset) chosen = find_rows (self, state->processes);
  g_autoptr (GtkBitset) shown = gtk_selection_model_get_selection (self->selection);
  g_autoptr (GtkBitset) every = gtk_bitset_new_range (0, self->rows->len);

  gtk_toggle_button_set_active (self->all, gtk_bitset_is_empty (chosen));
  if (gtk_bitset_equals (shown, chosen))
    return;
  self->updating = TRUE;
  gtk_selection_model_set_selection (self->selection, chosen, every);
  self->updating = FALSE;
  if (!gtk_bitset_is_empty (chosen))
    stk_list_scroll_to (self->list, gtk_bitset_get_minimum (chosen));
}

static void
find_at_fault (StkThumbnailList *self)
{
  const GPtrArray *findings = self->report->analysis->findings;

  for (guint i = 0; i < findings->len; i++)
    {
      const StkFinding *finding = g_ptr_array_index (findings, i);

      for (guint j = 0; finding->severity == STK_SEVERITY_PROBLEM && j < finding->processes->len;
           j++)
        gtk_bitset_add (self->at_fault, g_array_index (finding->processes, guint32, j));
    }
}

static void
finalize (GObject *object)
{
  g_object_unref (STK_THUMBNAIL_LIST (object)->exploration);
  gtk_bitset_unref (STK_THUMBNAIL_LIST (object)->at_fault);
  g_ptr_array_unref (STK_THUMBNAIL_LIST (object)->rows);
  G_OBJECT_CLASS (stk_thumbnail_list_parent_class)->finalize (object);
}

static void
stk_thumbnail_list_class_init (StkThumbnailListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("result/thumbnail-list.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkThumbnailList, all);
  gtk_widget_class_bind_template_child (widget_class, StkThumbnailList, list);
}

static void
stk_thumbnail_list_init (StkThumbnailList *self)
{
  self->at_fault = gtk_bitset_new_empty ();
  gtk_widget_init_template (GTK_WIDGET (self));
  stk_follow (self->all, "clicked", all_clicked_cb, self);
}

GtkWidget *
stk_thumbnail_list_new (StkExploration *exploration)
{
  StkThumbnailList *self = g_object_new (STK_TYPE_THUMBNAIL_LIST, NULL);
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();
  GListStore *positions = g_list_store_new (G_TYPE_OBJECT);
  g_autoptr (GtkMultiSelection) selection = gtk_multi_selection_new (G_LIST_MODEL (positions));

  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  self->exploration = g_object_ref (exploration);
  self->report = stk_exploration_get_state (exploration)->report;
  self->selection = GTK_SELECTION_MODEL (selection);
  find_at_fault (self);
  self->positions = positions;
  make_rows (self, stk_exploration_get_state (exploration)->merge_like);
  gtk_widget_set_visible (GTK_WIDGET (self->all), self->report->capture->processes->len > 1);
  stk_follow (factory, "setup", setup_cb, self);
  stk_follow (factory, "bind", bind_cb, self);
  g_object_set (self->list, "factory", factory, "model", selection, NULL);
  stk_follow (selection, "selection-changed", selection_changed_cb, self);
  stk_follow (exploration, "changed", changed_cb, self);
  return GTK_WIDGET (self);
}

#include "config.h"

#include "ui/explorer/result/thumbnail-list.h"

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
  const StkRecordedProcess *process = stk_capture_process (self->report->capture,
                                                           gtk_list_item_get_position (item));
  g_autofree char *outcome = stk_recorded_process_dup_message (process);
  g_autofree char *tooltip = dup_tooltip (self->report, process);

  stk_line_set_text (GTK_LABEL (row->name), stk_report_get_label (self->report, process));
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
  g_autoptr (GtkBitset) chosen = gtk_selection_model_get_selection (self->selection);

  if (!self->updating)
    stk_exploration_choose_processes (self->exploration, chosen);
}

static void
all_clicked_cb (StkThumbnailList *self)
{
  stk_exploration_choose_processes (self->exploration, NULL);
}

static void
changed_cb (StkThumbnailList *self, StkChanges changes)
{
  GtkBitset *chosen = stk_exploration_get_state (self->exploration)->processes;
  g_autoptr (GtkBitset) shown = gtk_selection_model_get_selection (self->selection);
  g_autoptr (GtkBitset) every = gtk_bitset_new_range (0, self->report->capture->processes->len);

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
  stk_positions_resize (positions, self->report->capture->processes->len);
  gtk_widget_set_visible (GTK_WIDGET (self->all), self->report->capture->processes->len > 1);
  stk_follow (factory, "setup", setup_cb, self);
  stk_follow (factory, "bind", bind_cb, self);
  g_object_set (self->list, "factory", factory, "model", selection, NULL);
  stk_follow (selection, "selection-changed", selection_changed_cb, self);
  stk_follow (exploration, "changed", changed_cb, self);
  return GTK_WIDGET (self);
}

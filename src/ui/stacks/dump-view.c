#include "ui/stacks/dump-view.h"

#include "ui/compat.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/common/worker.h"
#include "ui/stacks/stack-card.h"

#include <glib/gi18n.h>

#define STK_TYPE_GROUP_ITEM (stk_group_item_get_type ())
G_DECLARE_FINAL_TYPE (StkGroupItem, stk_group_item, STK, GROUP_ITEM, GObject)

struct _StkGroupItem
{
  GObject parent_instance;

  StkStackGroups *groups;
  const StkStackGroup *group; /* it has this or the next */
  const StkTaskGroup *tasks;
  char *text;
  char *folded_text;
  gboolean expanded;
};

G_DEFINE_FINAL_TYPE (StkGroupItem, stk_group_item, G_TYPE_OBJECT)

static void
stk_group_item_finalize (GObject *object)
{
  StkGroupItem *item = STK_GROUP_ITEM (object);

  stk_stack_groups_unref (item->groups);
  g_free (item->text);
  g_free (item->folded_text);

  G_OBJECT_CLASS (stk_group_item_parent_class)->finalize (object);
}

static void
stk_group_item_class_init (StkGroupItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = stk_group_item_finalize;
}

static void
stk_group_item_init (StkGroupItem *item)
{
}

struct _StkDumpView
{
  AdwBin parent_instance;

  GtkLabel *summary;
  GtkWidget *verdict_box;
  GtkImage *icon;
  GtkLabel *verdict;
  GtkLabel *advice;
  GtkStack *states;
  GtkListView *list;

  StkWorker *worker;
  StkReport *report;
  GPtrArray *items;     /* StkGroupItem */
  char *search;         /* case-folded */
  GtkBitset *processes; /* none stands for all */
};

static guint frame_activated_signal;

G_DEFINE_FINAL_TYPE (StkDumpView, stk_dump_view, ADW_TYPE_BIN)

static gboolean
is_chosen (StkDumpView *self, const StkGroupItem *item)
{
  const StkStackGroup *group = item->group;

  for (guint i = 0; item->tasks != NULL && i < item->tasks->processes->len; i++)
    if (gtk_bitset_contains (self->processes, g_array_index (item->tasks->processes, guint32, i)))
      return TRUE;
  for (guint i = 0; group != NULL && i < group->members->len; i++)
    if (gtk_bitset_contains (self->processes,
                             g_array_index (group->members, StkStackMember, i).process->index))
      return TRUE;
  return gtk_bitset_is_empty (self->processes);
}

static void
show_matches (StkDumpView *self)
{
  GListStore *store = g_list_store_new (STK_TYPE_GROUP_ITEM);
  g_autoptr (GtkNoSelection) model = NULL;
  gboolean searching = *self->search != '\0';

  for (guint i = 0; i < self->items->len; i++)
    {
      StkGroupItem *item = g_ptr_array_index (self->items, i);

      item->expanded = searching || item->group == NULL || !item->group->parked || i == 0;
      if (is_chosen (self, item) && strstr (item->folded_text, self->search) != NULL)
        g_list_store_append (store, item);
    }
  if (self->items->len > 0 && g_list_model_get_n_items (G_LIST_MODEL (store)) == 0)
    gtk_stack_set_visible_child_name (self->states, searching ? "no-match" : "none-chosen");
  else
    gtk_stack_set_visible_child_name (self->states, "groups");
  model = gtk_no_selection_new (G_LIST_MODEL (store));
  gtk_list_view_set_model (self->list, GTK_SELECTION_MODEL (model));
}

static void
expanded_cb (GtkExpander *expander, GParamSpec *pspec, GtkListItem *row)
{
  StkGroupItem *item = gtk_list_item_get_item (row);

  if (item != NULL)
    item->expanded = gtk_expander_get_expanded (expander);
}

static void
frame_activated_cb (StkDumpView *self, const StkDumpFrame *frame)
{
  g_signal_emit (self, frame_activated_signal, 0, frame);
}

static void
setup_cb (GtkListItemFactory *factory, GtkListItem *row, StkDumpView *self)
{
  StkStackCard *card = g_object_new (STK_TYPE_STACK_CARD, NULL);

  stk_follow (card, "frame-activated", frame_activated_cb, self);
  gtk_list_item_set_activatable (row, FALSE);
  gtk_list_item_set_child (row, GTK_WIDGET (card));
  g_signal_connect_object (stk_stack_card_get_expander (card), "notify::expanded",
                           G_CALLBACK (expanded_cb), row, 0);
}

static void
bind_cb (GtkListItemFactory *factory, GtkListItem *row, StkDumpView *self)
{
  StkStackCard *card = STK_STACK_CARD (gtk_list_item_get_child (row));
  StkGroupItem *item = gtk_list_item_get_item (row);

  if (item->group != NULL)
    stk_stack_card_show (card, self->report, item->group, self->search);
  else
    stk_stack_card_show_tasks (card, self->report, item->tasks, self->search);
  gtk_expander_set_expanded (stk_stack_card_get_expander (card), item->expanded);
}

static const StkStackGroups *
get_groups (StkDumpView *self)
{
  return STK_GROUP_ITEM (g_ptr_array_index (self->items, 0))->groups;
}

typedef struct
{
  StkCapture *capture;
  StkReport *report; /* made here if it is NULL */
  gboolean with_verdict;
  GPtrArray *items;
} Grouping;

static StkGroupItem *
add_item (Grouping *job, StkStackGroups *groups, const char *text)
{
  StkGroupItem *item = g_object_new (STK_TYPE_GROUP_ITEM, NULL);

  item->groups = stk_stack_groups_ref (groups);
  item->text = g_strdup (text);
  item->folded_text = g_utf8_casefold (text, -1);
  g_ptr_array_add (job->items, item);
  return item;
}

static void
add_tasks (Grouping *job, StkStackGroups *groups)
{
  for (guint i = 0; i < groups->tasks->len; i++)
    {
      const StkTaskGroup *tasks = g_ptr_array_index (groups->tasks, i);
      g_autofree char *text = stk_task_group_to_text (tasks);

      add_item (job, groups, text)->tasks = tasks;
    }
}

static void
add_threads (Grouping *job, StkStackGroups *groups, gboolean parked)
{
  for (guint i = 0; i < groups->groups->len; i++)
    {
      const StkStackGroup *group = g_ptr_array_index (groups->groups, i);
      g_autofree char *text = group->parked == parked ? stk_stack_group_to_text (group) : NULL;

      if (text != NULL)
        add_item (job, groups, text)->group = group;
    }
}

static void
show_verdict (StkDumpView *self)
{
  const StkVerdict *verdict = &self->report->verdict;
  const char *const classes[] = { stk_verdict_get_css_class (verdict->state), NULL };

  gtk_image_set_from_icon_name (self->icon, stk_verdict_get_icon_name (verdict->state));
  g_object_set (self->icon, "css-classes", classes, NULL);
  stk_prose_set_text (self->verdict, verdict->summary);
  stk_prose_set_text (self->advice, verdict->finding != NULL ? verdict->finding->advice : NULL);
  gtk_widget_set_visible (self->verdict_box, TRUE);
}

static void
grouping_run (gpointer data)
{
  Grouping *job = data;
  g_autoptr (StkStackGroups) groups = stk_stack_groups_new (job->capture);

  if (job->report == NULL)
    job->report = stk_report_new (job->capture, NULL);
  add_threads (job, groups, FALSE);
  add_tasks (job, groups);
  add_threads (job, groups, TRUE);
}

static void
grouping_finish (gpointer data, gpointer owner)
{
  Grouping *job = data;
  StkDumpView *self = owner;
  gboolean any = job->items->len > 0;

  g_clear_pointer (&self->report, stk_report_unref);
  self->report = stk_report_ref (job->report);
  if (job->with_verdict)
    show_verdict (self);
  g_ptr_array_unref (self->items);
  self->items = g_ptr_array_ref (job->items);
  stk_prose_set_text (self->summary, any && get_groups (self)->summary != NULL
                                         ? get_groups (self)->summary
                                         : _ ("No thread is running Python code."));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "stacks.copy", any);
  show_matches (self);
}

static void
grouping_free (gpointer data)
{
  Grouping *job = data;

  stk_capture_unref (job->capture);
  g_clear_pointer (&job->report, stk_report_unref);
  g_ptr_array_unref (job->items);
  g_free (job);
}

static const StkJobKind grouping = { grouping_run, grouping_finish, grouping_free };

void
stk_dump_view_set_capture (StkDumpView *self, StkCapture *capture)
{
  Grouping *job = g_new (Grouping, 1);

  g_return_if_fail (STK_IS_DUMP_VIEW (self));

  *job = (Grouping){ stk_capture_ref (capture), NULL, TRUE,
                     g_ptr_array_new_with_free_func (g_object_unref) };
  stk_worker_submit (self->worker, job);
}

void
stk_dump_view_set_search (StkDumpView *self, const char *text)
{
  g_return_if_fail (STK_IS_DUMP_VIEW (self));

  g_free (self->search);
  self->search = g_utf8_casefold (text != NULL ? text : "", -1);
  show_matches (self);
}

void
stk_dump_view_set_processes (StkDumpView *self, const GtkBitset *processes)
{
  g_return_if_fail (STK_IS_DUMP_VIEW (self));

  gtk_bitset_remove_all (self->processes);
  gtk_bitset_union (self->processes, processes);
  show_matches (self);
}

GtkWidget *
stk_dump_view_new (StkReport *report)
{
  g_return_val_if_fail (report != NULL, NULL);

  StkDumpView *self = g_object_new (STK_TYPE_DUMP_VIEW, NULL);
  Grouping job = { stk_capture_ref (report->capture), stk_report_ref (report), FALSE,
                   g_ptr_array_new_with_free_func (g_object_unref) };

  stk_worker_submit (self->worker, g_memdup2 (&job, sizeof job));
  return GTK_WIDGET (self);
}

static void
append_line (GString *text, const char *line)
{
  if (line != NULL)
    g_string_append_printf (text, "%s\n", line);
}

static void
copy_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkDumpView *self = STK_DUMP_VIEW (widget);
  const StkVerdict *verdict = &self->report->verdict;
  GListModel *shown = G_LIST_MODEL (gtk_list_view_get_model (self->list));
  g_autoptr (GString) text = g_string_new (NULL);

  append_line (text, get_groups (self)->summary);
  if (gtk_widget_get_visible (self->verdict_box))
    {
      append_line (text, verdict->summary);
      append_line (text, verdict->finding != NULL ? verdict->finding->advice : NULL);
    }
  for (guint i = 0; i < g_list_model_get_n_items (shown); i++)
    {
      g_autoptr (StkGroupItem) item = g_list_model_get_item (shown, i);

      g_string_append_printf (text, "\n%s", item->text);
    }
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text->str);
  stk_widget_toast (widget, _ ("Stacks copied"));
}

static void
stk_dump_view_dispose (GObject *object)
{
  StkDumpView *self = STK_DUMP_VIEW (object);

  g_clear_pointer (&self->worker, stk_worker_free);

  G_OBJECT_CLASS (stk_dump_view_parent_class)->dispose (object);
}

static void
stk_dump_view_finalize (GObject *object)
{
  StkDumpView *self = STK_DUMP_VIEW (object);

  g_ptr_array_unref (self->items);
  g_clear_pointer (&self->report, stk_report_unref);
  gtk_bitset_unref (self->processes);
  g_free (self->search);

  G_OBJECT_CLASS (stk_dump_view_parent_class)->finalize (object);
}

static void
stk_dump_view_class_init (StkDumpViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = stk_dump_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = stk_dump_view_finalize;
  frame_activated_signal = g_signal_new ("frame-activated", G_TYPE_FROM_CLASS (klass),
                                         G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                                         G_TYPE_POINTER);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/stacks/dump-view.ui");
  gtk_widget_class_bind_template_child (widget_class, StkDumpView, summary);
  gtk_widget_class_bind_template_child (widget_class, StkDumpView, verdict_box);
  gtk_widget_class_bind_template_child (widget_class, StkDumpView, icon);
  gtk_widget_class_bind_template_child (widget_class, StkDumpView, verdict);
  gtk_widget_class_bind_template_child (widget_class, StkDumpView, advice);
  gtk_widget_class_bind_template_child (widget_class, StkDumpView, states);
  gtk_widget_class_bind_template_child (widget_class, StkDumpView, list);
  gtk_widget_class_bind_template_callback (widget_class, setup_cb);
  gtk_widget_class_bind_template_callback (widget_class, bind_cb);
  gtk_widget_class_install_action (widget_class, "stacks.copy", NULL, copy_action);
}

static void
stk_dump_view_init (StkDumpView *self)
{
  self->worker = stk_worker_new (&grouping, self);
  self->items = g_ptr_array_new ();
  self->search = g_strdup ("");
  self->processes = gtk_bitset_new_empty ();
  stk_add_style_sheet ("/io/github/stakeout/Stakeout/stacks/stacks.css");
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "stacks.copy", FALSE);
}

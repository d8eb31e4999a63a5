#include "config.h"

#include "ui/explorer/result/thread-list.h"

#include "base/order.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"

#include <glib/gi18n.h>

#define MAX_ROWS 200

typedef struct
{
  StkThreadList *list;
  char *name;
  gboolean parked;
  GArray *threads;
  double total;
  GtkCheckButton *check;
} Group;

struct _StkThreadList
{
  AdwBin parent_instance;
  StkExploration *exploration;
  const StkViewState *state;
  GtkBox *rows;
  GtkToggleButton *working;
  GtkToggleButton *all;
  GPtrArray *groups;
  gboolean updating;
};

G_DEFINE_FINAL_TYPE (StkThreadList, stk_thread_list, ADW_TYPE_BIN)

static void
group_free (gpointer data)
{
  Group *group = data;

  g_free (group->name);
  g_array_unref (group->threads);
  g_free (group);
}

static int
working_and_heavy_first (gconstpointer first, gconstpointer second)
{
  const Group *a = *(Group *const *) first, *b = *(Group *const *) second;

  return a->parked != b->parked ? a->parked - b->parked : stk_compare_numbers (b->total, a->total);
}

static void
join_surplus (StkThreadList *self)
{
  if (self->groups->len <= MAX_ROWS)
    return;

  Group *last = g_ptr_array_index (self->groups, MAX_ROWS - 1);

  for (guint i = MAX_ROWS; i < self->groups->len; i++)
    {
      const Group *group = g_ptr_array_index (self->groups, i);

      g_array_append_vals (last->threads, group->threads->data, group->threads->len);
      last->total += group->total;
    }
  g_free (last->name);
  last->name = g_strdup (_ ("Other threads"));
  g_ptr_array_set_size (self->groups, MAX_ROWS);
}

static void
make_groups (StkThreadList *self)
{
  const StkViewState *state = self->state;
  gboolean several = state->report->capture->processes->len > 1
                     && gtk_bitset_get_size (state->processes) != 1;
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_ptr_array_set_size (self->groups, 0);
  for (guint32 i = 0; i < state->profile->threads->len; i++)
    {
      const StkThread *thread = stk_profile_thread (state->profile, i);

      if (!stk_view_state_has_process (state, thread->process))
        continue;

      gboolean parked = stk_view_state_is_parked (state, i);
      g_autofree char *key = g_strdup_printf ("%d%s", parked, thread->name);
      Group *group = several ? g_hash_table_lookup (by_name, key) : NULL;

      if (group == NULL)
        {
          group = g_new (Group, 1);
          *group = (Group){ self,
                            several && *thread->name == '\0' ? g_strdup (_ ("Unnamed threads"))
                                                             : stk_format_thread (thread),
                            parked, g_array_new (FALSE, FALSE, sizeof (guint32)) };
          g_ptr_array_add (self->groups, group);
          g_hash_table_insert (by_name, g_steal_pointer (&key), group);
        }
      g_array_append_val (group->threads, i);
      group->total += thread->total;
    }
  g_ptr_array_sort (self->groups, working_and_heavy_first);
  join_surplus (self);
}

static void
toggled_cb (GtkCheckButton *check, Group *group)
{
  if (!group->list->updating)
    stk_exploration_enable_threads (group->list->exploration, group->threads,
                                    gtk_check_button_get_active (check));
}

static void
isolate_cb (GtkButton *button, Group *group)
{
  stk_exploration_isolate_threads (group->list->exploration, group->threads, FALSE);
}

static void
add_row (StkThreadList *self, Group *group)
{
  guint count = group->threads->len;
  g_autofree char *counted = g_strdup_printf ("%s ×%u", group->name, count);
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *name = stk_line_new (count > 1 ? counted : group->name,
                                  group->parked ? "dim-label" : NULL);
  const char *text = gtk_label_get_text (GTK_LABEL (name));
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", name, "has-frame", FALSE, "hexpand",
                                    TRUE, NULL);
  g_autofree char *weight = stk_format_weight (self->state->profile, group->total);
  g_autofree char *action = g_strdup_printf (_ ("Show only %s"), text);
  g_autofree char *tooltip = stk_tooltip_markup (
      action, weight, group->parked ? _ ("Parked: it only waited for work") : NULL, NULL);

  g_object_set (name, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 1, NULL);
  group->check = GTK_CHECK_BUTTON (gtk_check_button_new ());
  stk_widget_set_label (group->check, text);
  stk_widget_set_label (button, action);
  gtk_widget_set_tooltip_markup (button, tooltip);
  g_signal_connect (group->check, "toggled", G_CALLBACK (toggled_cb), group);
  g_signal_connect (button, "clicked", G_CALLBACK (isolate_cb), group);
  gtk_box_append (GTK_BOX (row), GTK_WIDGET (group->check));
  gtk_box_append (GTK_BOX (row), button);
  gtk_box_append (self->rows, row);
}

static void
update_checks (StkThreadList *self)
{
  gboolean only_working = TRUE, all = TRUE;

  self->updating = TRUE;
  for (guint i = 0; i < self->groups->len; i++)
    {
      const Group *group = g_ptr_array_index (self->groups, i);
      guint n_enabled = 0;

      for (guint j = 0; j < group->threads->len; j++)
        {
          guint32 thread = g_array_index (group->threads, guint32, j);

          n_enabled += self->state->enabled[thread];
          only_working &= self->state->enabled[thread]
                          != stk_view_state_is_parked (self->state, thread);
        }
      all &= n_enabled == group->threads->len;
      gtk_check_button_set_active (group->check, n_enabled > 0);
      gtk_check_button_set_inconsistent (group->check,
                                         n_enabled > 0 && n_enabled < group->threads->len);
    }
  gtk_toggle_button_set_active (self->working, only_working && !all);
  gtk_toggle_button_set_active (self->all, all);
  self->updating = FALSE;
}

static void
changed_cb (StkThreadList *self, StkChanges changes)
{
  if (changes & STK_CHANGED_PROCESSES)
    {
      stk_box_clear (self->rows);
      make_groups (self);
      for (guint i = 0; i < self->groups->len; i++)
        add_row (self, g_ptr_array_index (self->groups, i));
    }
  if (changes & STK_CHANGED_QUERY)
    update_checks (self);
}

static void
reset_cb (StkThreadList *self, GtkToggleButton *button)
{
  stk_exploration_reset_threads (self->exploration, button == self->all);
}

static void
finalize (GObject *object)
{
  g_object_unref (STK_THREAD_LIST (object)->exploration);
  g_ptr_array_unref (STK_THREAD_LIST (object)->groups);
  G_OBJECT_CLASS (stk_thread_list_parent_class)->finalize (object);
}

static void
stk_thread_list_class_init (StkThreadListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("result/thread-list.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkThreadList, rows);
  gtk_widget_class_bind_template_child (widget_class, StkThreadList, working);
  gtk_widget_class_bind_template_child (widget_class, StkThreadList, all);
}

static void
stk_thread_list_init (StkThreadList *self)
{
  self->groups = g_ptr_array_new_with_free_func (group_free);
  gtk_widget_init_template (GTK_WIDGET (self));
  stk_follow (self->working, "clicked", reset_cb, self);
  stk_follow (self->all, "clicked", reset_cb, self);
}

GtkWidget *
stk_thread_list_new (StkExploration *exploration)
{
  StkThreadList *self = g_object_new (STK_TYPE_THREAD_LIST, NULL);

  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  self->exploration = g_object_ref (exploration);
  self->state = stk_exploration_get_state (exploration);
  stk_follow (exploration, "changed", changed_cb, self);
  changed_cb (self, STK_CHANGED_PROCESSES | STK_CHANGED_QUERY);
  return GTK_WIDGET (self);
}

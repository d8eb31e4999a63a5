#include "config.h"

#include "ui/recording/progress-list.h"

#include "base/text.h"

#include <glib/gi18n.h>

struct _StkProgressList
{
  AdwBin parent_instance;

  StkRecording *recording;
  GHashTable *shown; /* GtkListItem; a job may have thousands of processes */
  gboolean several_hosts;
};

G_DEFINE_FINAL_TYPE (StkProgressList, stk_progress_list, ADW_TYPE_BIN)

typedef struct
{
  GtkLabel *name;
  GtkLabel *id;
  GtkLabel *state;
  GtkProgressBar *bar;
  GtkLabel *message;
} Row;

static const char *
get_state_label (const StkProgress *progress)
{
  switch (progress->stage)
    {
    case STK_STAGE_PREPARING:
      return _ ("Attaching…");
    case STK_STAGE_SAMPLING:
      return _ ("Sampling");
    case STK_STAGE_FINISHING:
      return _ ("Finishing…");
    default:
      return stk_outcome_get_label (progress->outcome);
    }
}

static void
update_row (gpointer list_item, gpointer value, gpointer user_data)
{
  StkProgressList *self = user_data;
  Row *row = g_object_get_data (list_item, "row");
  const StkProgress *progress = stk_recording_get_progress (self->recording,
                                                            gtk_list_item_get_position (list_item));
  double fraction = stk_recording_get_fraction (self->recording);
  gboolean failed = progress->stage == STK_STAGE_DONE
                    && !stk_outcome_is_success (progress->outcome);

  gtk_label_set_label (row->state, get_state_label (progress));
  gtk_widget_set_css_classes (GTK_WIDGET (row->state),
                              (const char *[]){ failed ? "error" : "dim-label", NULL });
  gtk_widget_set_visible (GTK_WIDGET (row->bar),
                          progress->stage == STK_STAGE_SAMPLING && fraction >= 0);
  gtk_progress_bar_set_fraction (row->bar, fraction);
  gtk_label_set_label (row->message, progress->message != NULL ? progress->message : "");
  gtk_widget_set_visible (GTK_WIDGET (row->message), progress->message != NULL);
}

void
stk_progress_list_update (StkProgressList *self)
{
  g_return_if_fail (STK_IS_PROGRESS_LIST (self));

  g_hash_table_foreach (self->shown, update_row, self);
}

static void
setup_cb (StkProgressList *self, GtkListItem *list_item)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (
      "/io/github/stakeout/Stakeout/recording/progress-row.ui");
  Row *row = g_new (Row, 1);

  *row = (Row){
    GTK_LABEL (gtk_builder_get_object (builder, "name")),
    GTK_LABEL (gtk_builder_get_object (builder, "id")),
    GTK_LABEL (gtk_builder_get_object (builder, "state")),
    GTK_PROGRESS_BAR (gtk_builder_get_object (builder, "bar")),
    GTK_LABEL (gtk_builder_get_object (builder, "message")),
  };
  g_object_set_data_full (G_OBJECT (list_item), "row", row, g_free);
  gtk_list_item_set_activatable (list_item, FALSE);
  gtk_list_item_set_child (list_item, GTK_WIDGET (gtk_builder_get_object (builder, "row")));
}

static void
bind_cb (StkProgressList *self, GtkListItem *list_item)
{
  Row *row = g_object_get_data (G_OBJECT (list_item), "row");
  const StkProcess *process =
      stk_recording_get_progress (self->recording, gtk_list_item_get_position (list_item))->process;
  g_autofree char *name = stk_process_dup_label (process);
  g_autofree char *host = stk_text_printable (process->host);
  g_autofree char *id = self->several_hosts
                            /* Translators: a process id and a host name. */
                            ? g_strdup_printf (_ ("PID %d on %s"), process->pid, host)
                            : g_strdup_printf (_ ("PID %d"), process->pid);

  gtk_label_set_label (row->name, name);
  gtk_label_set_label (row->id, id);
  g_hash_table_add (self->shown, list_item);
  update_row (list_item, NULL, self);
}

static void
unbind_cb (StkProgressList *self, GtkListItem *list_item)
{
  g_hash_table_remove (self->shown, list_item);
}

static void
stk_progress_list_finalize (GObject *object)
{
  StkProgressList *self = STK_PROGRESS_LIST (object);

  g_clear_object (&self->recording);
  g_clear_pointer (&self->shown, g_hash_table_unref);

  G_OBJECT_CLASS (stk_progress_list_parent_class)->finalize (object);
}

static void
stk_progress_list_class_init (StkProgressListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = stk_progress_list_finalize;
}

static void
stk_progress_list_init (StkProgressList *self)
{
  self->shown = g_hash_table_new (NULL, NULL);
}

GtkWidget *
stk_progress_list_new (StkRecording *recording)
{
  StkProgressList *self = g_object_new (STK_TYPE_PROGRESS_LIST, "vexpand", TRUE, NULL);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  GtkStringList *places = gtk_string_list_new (NULL);
  GtkWidget *list;

  g_return_val_if_fail (STK_IS_RECORDING (recording), NULL);

  self->recording = g_object_ref (recording);
  for (guint i = 0; i < stk_recording_get_n_processes (recording); i++)
    {
      gtk_string_list_append (places, "");
      self->several_hosts |= !g_str_equal (
          stk_recording_get_progress (recording, i)->process->host,
          stk_recording_get_progress (recording, 0)->process->host);
    }
  g_signal_connect_object (factory, "setup", G_CALLBACK (setup_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "bind", G_CALLBACK (bind_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "unbind", G_CALLBACK (unbind_cb), self, G_CONNECT_SWAPPED);

  list = gtk_list_view_new (GTK_SELECTION_MODEL (gtk_no_selection_new (G_LIST_MODEL (places))),
                            factory);
  gtk_widget_add_css_class (list, "recording-processes");
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", list,
                                                   "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
  return GTK_WIDGET (self);
}

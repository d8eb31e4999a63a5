#include "config.h"

#include "ui/dialogs/host-form.h"

#include "host/fleet/source.h"
#include "host/transport/slurm.h"
#include "ui/compat.h"

#include <glib/gi18n.h>

/* In the order of the choices. */
static const struct
{
  const char *scheme; /* NULL where the entry names a login node */
  const char *title;
  const char *hint;
} kinds[] = {
  { "ssh:", N_ ("Destination"), N_ ("As for ssh: user@server, or a name from your SSH config.") },
  { NULL, N_ ("Login Node (Optional)"),
    N_ ("Leave this empty if squeue works on this computer. Every node of a job is listed.") },
  { "k8s:", N_ ("Namespace/Selector"),
    N_ ("For example: default/app=trainer. Stakeout looks in the containers that run Python; add :CONTAINER to name one. Add +debug to go through a debug container, which stays until the pod ends.") },
};

struct _StkHostForm
{
  AdwPreferencesGroup parent_instance;

  AdwComboRow *kind;
  GtkWidget *entry;
  GtkButton *submit;
  GtkLabel *message;
  GtkListBox *jobs;

  GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE (StkHostForm, stk_host_form, ADW_TYPE_PREFERENCES_GROUP)

static guint chosen_signal;

static void
show_message (StkHostForm *self, const char *text, const char *css_class)
{
  gtk_label_set_label (self->message, text);
  gtk_widget_set_css_classes (GTK_WIDGET (self->message), (const char *[]){ css_class, NULL });
}

static void
forget_jobs (StkHostForm *self)
{
  GtkListBoxRow *row;

  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  while ((row = gtk_list_box_get_row_at_index (self->jobs, 0)) != NULL)
    gtk_list_box_remove (self->jobs, GTK_WIDGET (row));
  gtk_widget_set_visible (GTK_WIDGET (self->jobs), FALSE);
}

static void
reset (StkHostForm *self)
{
  guint kind = adw_combo_row_get_selected (self->kind);

  forget_jobs (self);
  gtk_editable_set_text (GTK_EDITABLE (self->entry), "");
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (self->entry), _ (kinds[kind].title));
  gtk_button_set_label (self->submit, kinds[kind].scheme != NULL ? _ ("_Add") : _ ("_List Jobs"));
  show_message (self, _ (kinds[kind].hint), "dim-label");
}

static void
job_activated_cb (StkHostForm *self, GObject *row)
{
  g_signal_emit (self, chosen_signal, 0, g_object_get_data (row, "address"));
}

static GtkWidget *
job_row_new (const StkSlurmJob *job)
{
  g_autofree char *title = g_markup_escape_text (job->name, -1);
  /* Translators: a Slurm job's number, its nodes, and how long it has run. */
  g_autofree char *subtitle = g_strdup_printf (_ ("Job %s on %s, running for %s"), job->label,
                                               job->nodes, job->elapsed);
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "activatable", TRUE, NULL);

  stk_row_set_plain_subtitle (row, subtitle);
  adw_action_row_add_suffix (row, gtk_image_new_from_icon_name ("list-add-symbolic"));
  g_object_set_data_full (G_OBJECT (row), "address", g_strdup (job->address), g_free);
  return GTK_WIDGET (row);
}

static void
jobs_listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (StkHostForm) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) jobs = stk_slurm_list_jobs_finish (result, &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (jobs == NULL)
    {
      show_message (self, error->message, "error");
      return;
    }
  show_message (self, jobs->len > 0 ? _ ("Pick a job:") : _ ("You have no running jobs."),
                "dim-label");
  for (guint i = 0; i < jobs->len; i++)
    gtk_list_box_append (self->jobs, job_row_new (g_ptr_array_index (jobs, i)));
  gtk_widget_set_visible (GTK_WIDGET (self->jobs), jobs->len > 0);
}

static void
submit_cb (StkHostForm *self)
{
  const char *scheme = kinds[adw_combo_row_get_selected (self->kind)].scheme;
  g_autofree char *text = g_strdup (gtk_editable_get_text (GTK_EDITABLE (self->entry)));
  g_autofree char *address = NULL;
  g_autoptr (GError) error = NULL;

  g_strstrip (text);
  if (scheme == NULL)
    {
      forget_jobs (self);
      self->cancellable = g_cancellable_new ();
      show_message (self, _ ("Asking squeue…"), "dim-label");
      stk_slurm_list_jobs_async (text[0] != '\0' ? text : NULL, self->cancellable, jobs_listed_cb,
                                 g_object_ref (self));
      return;
    }

  address = g_strconcat (scheme, text, NULL);
  if (!stk_source_check_address (address, &error))
    {
      show_message (self, error->message, "error");
      return;
    }
  g_signal_emit (self, chosen_signal, 0, address);
  reset (self);
}

/* Where Slurm is at hand, its jobs are offered without a further click. */
static void
kind_changed_cb (StkHostForm *self)
{
  g_autofree char *squeue = g_find_program_in_path ("squeue");

  reset (self);
  if (kinds[adw_combo_row_get_selected (self->kind)].scheme == NULL && squeue != NULL)
    submit_cb (self);
}

static void
stk_host_form_unroot (GtkWidget *widget)
{
  g_cancellable_cancel (STK_HOST_FORM (widget)->cancellable);
  g_clear_object (&STK_HOST_FORM (widget)->cancellable);

  GTK_WIDGET_CLASS (stk_host_form_parent_class)->unroot (widget);
}

static gboolean
stk_host_form_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (STK_HOST_FORM (widget)->entry);
}

static void
stk_host_form_class_init (StkHostFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->unroot = stk_host_form_unroot;
  widget_class->grab_focus = stk_host_form_grab_focus;

  chosen_signal = g_signal_new ("chosen", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/dialogs/host-form.ui");
  gtk_widget_class_bind_template_child (widget_class, StkHostForm, kind);
  gtk_widget_class_bind_template_child (widget_class, StkHostForm, entry);
  gtk_widget_class_bind_template_child (widget_class, StkHostForm, submit);
  gtk_widget_class_bind_template_child (widget_class, StkHostForm, message);
  gtk_widget_class_bind_template_child (widget_class, StkHostForm, jobs);
  gtk_widget_class_bind_template_callback (widget_class, job_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, submit_cb);
}

static void
stk_host_form_init (StkHostForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_swapped (self->kind, "notify::selected", G_CALLBACK (kind_changed_cb), self);
  reset (self);
}

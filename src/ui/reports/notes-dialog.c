#include "config.h"

#include "ui/reports/notes-dialog.h"

#include "ui/compat.h"

#include <glib/gi18n.h>

struct _StkNotesDialog
{
  AdwWindow parent_instance;
  GtkEditable *title_row;
  GtkEditable *note_row;
  GFile *folder;
};

static guint saved_signal;

G_DEFINE_FINAL_TYPE (StkNotesDialog, stk_notes_dialog, ADW_TYPE_WINDOW)

typedef struct
{
  GFile *folder;
  StkNotes notes;
} Save;

static void
save_free (gpointer data)
{
  Save *save = data;

  g_object_unref (save->folder);
  stk_notes_clear (&save->notes);
  g_free (save);
}

static void
save_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Save *save = data;
  GError *error = NULL;

  if (stk_notes_write (&save->notes, save->folder, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

/* After a failure the dialog stays, so that the text is not lost. */
static void
saved_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (StkNotesDialog) self = data;
  g_autoptr (GError) error = NULL;

  g_application_release (g_application_get_default ());
  if (g_task_propagate_boolean (G_TASK (result), &error))
    {
      g_signal_emit (self, saved_signal, 0);
      gtk_window_close (GTK_WINDOW (self));
    }
  else if (gtk_widget_get_visible (GTK_WIDGET (self)))
    stk_alert (GTK_WIDGET (self), _ ("Could Not Save the Title and Note"), error->message);
}

static char *
dup_text (GtkEditable *row)
{
  return g_strstrip (g_strdup (gtk_editable_get_text (row)));
}

static void
save_cb (StkNotesDialog *self)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, saved_cb, g_object_ref (self));
  Save save = { g_object_ref (self->folder),
                { dup_text (self->title_row), dup_text (self->note_row) } };

  /* Quitting waits for the file. */
  g_application_hold (g_application_get_default ());
  g_task_set_task_data (task, g_memdup2 (&save, sizeof save), save_free);
  g_task_run_in_thread (task, save_thread);
}

static void
stk_notes_dialog_finalize (GObject *object)
{
  g_object_unref (STK_NOTES_DIALOG (object)->folder);

  G_OBJECT_CLASS (stk_notes_dialog_parent_class)->finalize (object);
}

static void
stk_notes_dialog_class_init (StkNotesDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = stk_notes_dialog_finalize;
  saved_signal = g_signal_new ("saved", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (
      widget_class, "/io/github/stakeout/Stakeout/reports/notes-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, StkNotesDialog, title_row);
  gtk_widget_class_bind_template_child (widget_class, StkNotesDialog, note_row);
  gtk_widget_class_bind_template_callback (widget_class, save_cb);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
stk_notes_dialog_init (StkNotesDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWindow *
stk_notes_dialog_new (GtkWindow *parent, const StkSavedReport *report)
{
  g_return_val_if_fail (GTK_IS_WINDOW (parent) && report != NULL, NULL);

  StkNotesDialog *self = g_object_new (STK_TYPE_NOTES_DIALOG, "transient-for", parent, NULL);

  self->folder = g_object_ref (report->folder);
  gtk_editable_set_text (self->title_row, report->notes.title != NULL ? report->notes.title : "");
  gtk_editable_set_text (self->note_row, report->notes.note != NULL ? report->notes.note : "");
  gtk_widget_grab_focus (GTK_WIDGET (self->title_row));
  return GTK_WINDOW (self);
}

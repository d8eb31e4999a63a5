#include "config.h"

#include "ui/opening/location.h"

struct _StkLocationDialog
{
  AdwWindow parent_instance;

  GtkEditable *entry;
  GtkWidget *open;
};

G_DEFINE_FINAL_TYPE (StkLocationDialog, stk_location_dialog, ADW_TYPE_WINDOW)

static char *
dup_location (StkLocationDialog *self)
{
  return g_strstrip (g_strdup (gtk_editable_get_text (self->entry)));
}

static void
changed_cb (StkLocationDialog *self)
{
  g_autofree char *location = dup_location (self);

  gtk_widget_set_sensitive (self->open, *location != '\0');
}

static void
open_cb (StkLocationDialog *self)
{
  g_autofree char *location = dup_location (self);
  GtkWindow *window = gtk_window_get_transient_for (GTK_WINDOW (self));

  if (*location == '~')
    {
      g_autoptr (GFile) in_home = g_file_parse_name (location);

      g_free (location);
      location = g_file_get_uri (in_home);
    }
  gtk_widget_activate_action (GTK_WIDGET (window), "win.open", "s", location);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
stk_location_dialog_class_init (StkLocationDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/opening/location.ui");
  gtk_widget_class_bind_template_child (widget_class, StkLocationDialog, entry);
  gtk_widget_class_bind_template_child (widget_class, StkLocationDialog, open);
  gtk_widget_class_bind_template_callback (widget_class, changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, open_cb);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
stk_location_dialog_init (StkLocationDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
stk_ask_location (GtkWindow *window)
{
  StkLocationDialog *self;

  g_return_if_fail (GTK_IS_WINDOW (window));

  self = g_object_new (STK_TYPE_LOCATION_DIALOG, "transient-for", window, NULL);
  gtk_window_present (GTK_WINDOW (self));
  gtk_widget_grab_focus (GTK_WIDGET (self->entry));
}

#include "ui/dialogs/compare.h"

#include "ui/dialogs/file-row.h"
#include "ui/settings.h"

struct _StkCompareDialog
{
  AdwWindow parent_instance;

  GtkWidget *compare;
  StkFileRow *before;
  StkFileRow *after;
};

G_DEFINE_FINAL_TYPE (StkCompareDialog, stk_compare_dialog, ADW_TYPE_WINDOW)

static void
changed_cb (StkCompareDialog *self)
{
  gtk_widget_set_sensitive (self->compare, stk_file_row_get_uri (self->before) != NULL
                                               && stk_file_row_get_uri (self->after) != NULL);
}

static void
compare_cb (StkCompareDialog *self)
{
  gtk_widget_activate_action (GTK_WIDGET (gtk_window_get_transient_for (GTK_WINDOW (self))),
                              "win.compare", "(ss)", stk_file_row_get_uri (self->before),
                              stk_file_row_get_uri (self->after));
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
stk_compare_dialog_class_init (StkCompareDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (STK_TYPE_FILE_ROW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/dialogs/compare.ui");
  gtk_widget_class_bind_template_child (widget_class, StkCompareDialog, compare);
  gtk_widget_class_bind_template_child (widget_class, StkCompareDialog, before);
  gtk_widget_class_bind_template_child (widget_class, StkCompareDialog, after);
  gtk_widget_class_bind_template_callback (widget_class, compare_cb);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
stk_compare_dialog_init (StkCompareDialog *self)
{
  g_auto (GStrv) recent = g_settings_get_strv (stk_settings (), "recent-reports");

  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_swapped (self->before, "notify::subtitle", G_CALLBACK (changed_cb), self);
  g_signal_connect_swapped (self->after, "notify::subtitle", G_CALLBACK (changed_cb), self);
  if (g_strv_length (recent) >= 1)
    stk_file_row_set_uri (self->after, recent[0]);
  if (g_strv_length (recent) >= 2)
    {
      stk_file_row_set_uri (self->before, recent[1]);
      gtk_window_set_focus (GTK_WINDOW (self), self->compare);
    }
}

void
stk_ask_comparison (GtkWindow *parent)
{
  g_return_if_fail (GTK_IS_WINDOW (parent));

  gtk_window_present (g_object_new (STK_TYPE_COMPARE_DIALOG, "transient-for", parent, NULL));
}

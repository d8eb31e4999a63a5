#include "config.h"

#include "ui/jobs/selection-bar.h"

#include "ui/settings.h"

#include <glib/gi18n.h>

struct _StkSelectionBar
{
  AdwBin parent_instance;

  GtkWidget *details;
  GtkLabel *summary;
  AdwSplitButton *record;
};

G_DEFINE_FINAL_TYPE (StkSelectionBar, stk_selection_bar, ADW_TYPE_BIN)

void
stk_selection_bar_set_count (StkSelectionBar *self, guint n_processes)
{
  g_autofree char *summary = g_strdup_printf (
      ngettext ("%u process to sample", "%u processes to sample", n_processes), n_processes);

  g_return_if_fail (STK_IS_SELECTION_BAR (self));

  gtk_label_set_label (self->summary, n_processes > 0 ? summary : _ ("Select a job or a process"));
  gtk_widget_set_sensitive (GTK_WIDGET (self->record), n_processes > 0);
}

static void
show_duration (StkSelectionBar *self)
{
  int seconds = (int) g_settings_get_uint (stk_settings (), "duration");
  g_autofree char *span = seconds >= 120 && seconds % 60 == 0
                              ? g_strdup_printf (_ ("%d min"), seconds / 60)
                              : g_strdup_printf (_ ("%d s"), seconds);
  /* Translators: %s is a duration such as “30 s”. */
  g_autofree char *label = g_strdup_printf (_ ("Record for %s"), span);

  adw_split_button_set_label (self->record, seconds > 0 ? label : _ ("Record"));
}

static void
stk_selection_bar_class_init (StkSelectionBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (
      widget_class, "/io/github/stakeout/Stakeout/jobs/selection-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, StkSelectionBar, details);
  gtk_widget_class_bind_template_child (widget_class, StkSelectionBar, summary);
  gtk_widget_class_bind_template_child (widget_class, StkSelectionBar, record);
}

static void
stk_selection_bar_init (StkSelectionBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  /* libadwaita 1.2 gives its menu button no name. */
  gtk_accessible_update_property (
      GTK_ACCESSIBLE (gtk_widget_get_last_child (GTK_WIDGET (self->record))),
      GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Recording Options"), -1);
  g_settings_bind (stk_settings (), "show-details", self->details, "active",
                   G_SETTINGS_BIND_DEFAULT);
  g_signal_connect_object (stk_settings (), "changed::duration", G_CALLBACK (show_duration), self,
                           G_CONNECT_SWAPPED);
  show_duration (self);
}

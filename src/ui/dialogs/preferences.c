#include "config.h"

#include "ui/dialogs/preferences.h"

#include "ui/compat.h"
#include "ui/local-path.h"
#include "ui/settings.h"

#include <glib/gi18n.h>

struct _StkPreferencesPage
{
  AdwPreferencesPage parent_instance;

  GtkWidget *duration;
  GtkWidget *rate;
  AdwComboRow *mode;
  GtkWidget *native;
  GtkWidget *blocking;
  GtkWidget *svg_record;
  GtkWidget *save_arguments;
  AdwActionRow *folder;
  GtkWidget *reset_folder;
  AdwActionRow *py_spy;
  GtkWidget *reset_py_spy;
};

G_DEFINE_FINAL_TYPE (StkPreferencesPage, stk_preferences_page, ADW_TYPE_PREFERENCES_PAGE)

static void
show_locations (StkPreferencesPage *self)
{
  g_autofree char *chosen_folder = g_settings_get_string (stk_settings (), "reports-folder");
  g_autofree char *folder = stk_settings_dup_reports_folder ();
  g_autofree char *py_spy = g_settings_get_string (stk_settings (), "py-spy");

  stk_row_set_plain_subtitle (self->folder, folder);
  stk_row_set_plain_subtitle (self->py_spy, py_spy[0] != '\0' ? py_spy : _ ("Found automatically"));
  gtk_widget_set_visible (self->reset_folder, chosen_folder[0] != '\0');
  gtk_widget_set_visible (self->reset_py_spy, py_spy[0] != '\0');
}

static void
use_folder (GFile *folder, gpointer owner)
{
  stk_settings_set_path (owner, "reports-folder", folder);
}

static void
choose_folder_cb (GtkWidget *self)
{
  stk_choose_folder (self, _ ("Reports Folder"), use_folder);
}

static void
reset_folder_cb (GtkWidget *self)
{
  g_settings_reset (stk_settings (), "reports-folder");
}

static void
use_py_spy (GFile *program, gpointer owner)
{
  stk_settings_set_path (owner, "py-spy", program);
}

static void
py_spy_chosen_cb (GFile *program, gpointer owner)
{
  stk_find_host_file (owner, program, use_py_spy);
}

void
stk_choose_sampler (GtkWidget *parent)
{
  g_return_if_fail (GTK_IS_WIDGET (parent));

  stk_choose_file (parent, _ ("Choose py-spy"), py_spy_chosen_cb);
}

static void
reset_py_spy_cb (GtkWidget *self)
{
  g_settings_reset (stk_settings (), "py-spy");
}

static void
mode_selected_cb (AdwComboRow *row)
{
  g_settings_set_enum (stk_settings (), "mode", (int) adw_combo_row_get_selected (row));
}

static void
stk_preferences_page_class_init (StkPreferencesPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (
      widget_class, "/io/github/stakeout/Stakeout/dialogs/preferences.ui");
  gtk_widget_class_bind_template_child (widget_class, StkPreferencesPage, duration);
  gtk_widget_class_bind_template_child (widget_class, StkPreferencesPage, rate);
  gtk_widget_class_bind_template_child (widget_class, StkPreferencesPage, mode);
  gtk_widget_class_bind_template_child (widget_class, StkPreferencesPage, native);
  gtk_widget_class_bind_template_child (widget_class, StkPreferencesPage, blocking);
  gtk_widget_class_bind_template_child (widget_class, StkPreferencesPage, svg_record);
  gtk_widget_class_bind_template_child (widget_class, StkPreferencesPage, save_arguments);
  gtk_widget_class_bind_template_child (widget_class, StkPreferencesPage, folder);
  gtk_widget_class_bind_template_child (widget_class, StkPreferencesPage, reset_folder);
  gtk_widget_class_bind_template_child (widget_class, StkPreferencesPage, py_spy);
  gtk_widget_class_bind_template_child (widget_class, StkPreferencesPage, reset_py_spy);
  gtk_widget_class_bind_template_callback (widget_class, choose_folder_cb);
  gtk_widget_class_bind_template_callback (widget_class, reset_folder_cb);
  gtk_widget_class_bind_template_callback (widget_class, reset_py_spy_cb);
  gtk_widget_class_bind_template_callback (widget_class, stk_choose_sampler);
}

static void
stk_preferences_page_init (StkPreferencesPage *self)
{
  GSettings *settings = stk_settings ();

  gtk_widget_init_template (GTK_WIDGET (self));
  g_settings_bind (settings, "duration", self->duration, "value", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "rate", self->rate, "value", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "native", self->native, "active", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "blocking", self->blocking, "active", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "svg-record", self->svg_record, "active", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "save-arguments", self->save_arguments, "active",
                   G_SETTINGS_BIND_DEFAULT);
  adw_combo_row_set_selected (self->mode, g_settings_get_enum (settings, "mode"));
  g_signal_connect (self->mode, "notify::selected", G_CALLBACK (mode_selected_cb), NULL);
  g_signal_connect_object (settings, "changed", G_CALLBACK (show_locations), self,
                           G_CONNECT_SWAPPED);
  show_locations (self);
}

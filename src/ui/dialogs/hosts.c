#include "config.h"

#include "ui/dialogs/hosts.h"

#include "ui/compat.h"
#include "ui/dialogs/host-form.h"
#include "ui/settings.h"

#include <glib/gi18n.h>

struct _StkHostsDialog
{
  AdwWindow parent_instance;

  GtkListBox *sources;
  GtkWidget *form;

  StkFleet *fleet;
};

G_DEFINE_FINAL_TYPE (StkHostsDialog, stk_hosts_dialog, ADW_TYPE_WINDOW)

static gboolean
is_local (StkSource *source)
{
  return g_str_equal (stk_source_get_address (source), STK_SOURCE_LOCAL);
}

static void
remember (StkHostsDialog *self)
{
  GListModel *sources = stk_fleet_get_sources (self->fleet);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) addresses = NULL;

  for (guint i = 0; i < g_list_model_get_n_items (sources); i++)
    {
      g_autoptr (StkSource) source = g_list_model_get_item (sources, i);
      g_autofree char *address = stk_host_address_dup_for_saving (stk_source_get_address (source));

      if (!is_local (source))
        g_strv_builder_add (builder, address);
    }
  addresses = g_strv_builder_end (builder);
  g_settings_set_strv (stk_settings (), "hosts", (const char *const *) addresses);
}

static void
add_cb (StkHostsDialog *self, const char *address)
{
  stk_fleet_add (self->fleet, address, NULL);
  remember (self);
}

static void
remove_cb (GtkWidget *button, StkSource *source)
{
  StkHostsDialog *self = STK_HOSTS_DIALOG (gtk_widget_get_root (button));

  gtk_widget_grab_focus (self->form);
  stk_fleet_remove (self->fleet, source);
  remember (self);
}

static char *
dup_state (StkSource *source)
{
  guint n = stk_source_get_hosts (source)->len;

  if (stk_source_get_state (source) == STK_HOST_CONNECTING)
    return g_strdup (_ ("Connecting…"));
  if (stk_source_get_error (source) != NULL)
    return g_strdup (stk_source_get_error (source)->message);
  if (n > 1)
    return g_strdup_printf (ngettext ("Connected to %u host", "Connected to %u hosts", n), n);
  return g_strdup (_ ("Connected"));
}

static void
update_row (StkSource *source, AdwActionRow *row)
{
  g_autofree char *state = dup_state (source);
  gboolean connecting = stk_source_get_state (source) == STK_HOST_CONNECTING;
  gboolean failed = !connecting && stk_source_get_error (source) != NULL;
  GtkWidget *icon = g_object_get_data (G_OBJECT (row), "icon");

  stk_row_set_plain_subtitle (row, state);
  gtk_widget_set_visible (g_object_get_data (G_OBJECT (row), "retry"), failed);
  gtk_image_set_from_icon_name (GTK_IMAGE (icon), connecting ? "content-loading-symbolic"
                                                  : failed   ? "dialog-warning-symbolic"
                                                             : "object-select-symbolic");
  gtk_widget_set_css_classes (icon, (const char *[]){ connecting ? "dim-label"
                                                      : failed   ? "error"
                                                                 : "success",
                                                      NULL });
}

static GtkWidget *
add_button (AdwActionRow *row, const char *icon, const char *name)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name,
                                    "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  adw_action_row_add_suffix (row, button);
  return button;
}

static GtkWidget *
row_new (gpointer source, gpointer fleet)
{
  g_autofree char *title = g_markup_escape_text (
      is_local (source) ? _ ("This Computer") : stk_source_get_address (source), -1);
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, NULL);
  GtkWidget *icon = gtk_image_new ();
  GtkWidget *retry = add_button (row, "view-refresh-symbolic", _ ("Retry"));

  adw_action_row_add_prefix (row, icon);
  g_object_set_data (G_OBJECT (row), "icon", icon);
  g_object_set_data (G_OBJECT (row), "retry", retry);
  g_signal_connect_object (retry, "clicked", G_CALLBACK (stk_fleet_retry), fleet,
                           G_CONNECT_SWAPPED);
  if (!is_local (source))
    g_signal_connect_object (add_button (row, "user-trash-symbolic", _ ("Remove")), "clicked",
                             G_CALLBACK (remove_cb), source, G_CONNECT_DEFAULT);
  g_signal_connect_object (source, "changed", G_CALLBACK (update_row), row, G_CONNECT_DEFAULT);
  update_row (source, row);
  return GTK_WIDGET (row);
}

static void
stk_hosts_dialog_finalize (GObject *object)
{
  g_clear_object (&STK_HOSTS_DIALOG (object)->fleet);

  G_OBJECT_CLASS (stk_hosts_dialog_parent_class)->finalize (object);
}

static void
stk_hosts_dialog_class_init (StkHostsDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = stk_hosts_dialog_finalize;

  g_type_ensure (STK_TYPE_HOST_FORM);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/dialogs/hosts.ui");
  gtk_widget_class_bind_template_child (widget_class, StkHostsDialog, sources);
  gtk_widget_class_bind_template_child (widget_class, StkHostsDialog, form);
  gtk_widget_class_bind_template_callback (widget_class, add_cb);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
stk_hosts_dialog_init (StkHostsDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
stk_show_hosts (GtkWindow *parent, StkFleet *fleet)
{
  g_return_if_fail (GTK_IS_WINDOW (parent));

  StkHostsDialog *self = g_object_new (STK_TYPE_HOSTS_DIALOG, "transient-for", parent, NULL);

  self->fleet = g_object_ref (fleet);
  gtk_list_box_bind_model (self->sources, stk_fleet_get_sources (fleet), row_new, fleet, NULL);
  gtk_window_present (GTK_WINDOW (self));
  gtk_widget_grab_focus (self->form);
}

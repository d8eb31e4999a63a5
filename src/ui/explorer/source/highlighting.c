/* GTK 4.8 crashes when a screen reader asks for the attributes of coloured text. So there are
 * colours only while the desktop says that no such tool is in use. */
#include "ui/explorer/source/highlighting.h"

#include "ui/explorer/common/widgets.h"

#define PROXY_KEY "stk-accessibility-status"

static void
follow_status (GtkSourceBuffer *buffer)
{
  GDBusProxy *status = g_object_get_data (G_OBJECT (buffer), PROXY_KEY);
  g_autoptr (GVariant)
      enabled = status != NULL ? g_dbus_proxy_get_cached_property (status, "IsEnabled") : NULL;

  gtk_source_buffer_set_highlight_syntax (buffer,
                                          enabled == NULL || !g_variant_get_boolean (enabled));
}

static void
connected_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkSourceBuffer) buffer = data;
  GDBusProxy *status = g_dbus_proxy_new_for_bus_finish (result, NULL);

  if (status != NULL)
    {
      g_object_set_data_full (G_OBJECT (buffer), PROXY_KEY, status, g_object_unref);
      stk_follow (status, "g-properties-changed", follow_status, buffer);
    }
  follow_status (buffer);
}

void
stk_source_buffer_highlight (GtkSourceBuffer *buffer)
{
  g_return_if_fail (GTK_SOURCE_IS_BUFFER (buffer));

  gtk_source_buffer_set_highlight_matching_brackets (buffer, FALSE);
  gtk_source_buffer_set_highlight_syntax (buffer, FALSE);
  g_dbus_proxy_new_for_bus (G_BUS_TYPE_SESSION, G_DBUS_PROXY_FLAGS_DO_NOT_AUTO_START, NULL,
                            "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Status", NULL, connected_cb,
                            g_object_ref (buffer));
}

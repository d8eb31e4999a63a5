#include "config.h"

#include "ui/recording/presence.h"

#include "ui/compat.h"

#include <glib/gi18n.h>

#define NOTIFY_FROM_SECONDS 10

guint
stk_presence_begin (GtkWindow *window)
{
  g_return_val_if_fail (GTK_IS_WINDOW (window), 0);

  return gtk_application_inhibit (gtk_window_get_application (window), window,
                                  GTK_APPLICATION_INHIBIT_SUSPEND | GTK_APPLICATION_INHIBIT_LOGOUT,
                                  _ ("Recording"));
}

void
stk_presence_end (guint inhibitor)
{
  if (inhibitor != 0)
    gtk_application_uninhibit (GTK_APPLICATION (g_application_get_default ()), inhibitor);
}

void
stk_presence_announce (GtkWindow *window, const char *name, double seconds, gboolean failed)
{
  g_autoptr (GNotification) notification = NULL;

  g_return_if_fail (GTK_IS_WINDOW (window));

  if (gtk_window_is_active (window) || seconds < NOTIFY_FROM_SECONDS)
    return;
  notification = g_notification_new (failed ? _ ("Recording Failed") : _ ("Recording Finished"));
  stk_notification_set_plain_body (notification, name);
  g_application_send_notification (g_application_get_default (), "recording", notification);
}

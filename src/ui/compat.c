#include "config.h"

#include "ui/compat.h"

#include "base/text.h"

#include <glib/gi18n.h>

typedef struct
{
  GtkWidget *owner;
  StkChosenFunc chosen;
} Choice;

static GtkWindow *
window_of (GtkWidget *widget)
{
  return GTK_WINDOW (gtk_widget_get_root (widget));
}

static void
chooser_response_cb (GtkFileChooser *chooser, int response, Choice *choice)
{
  g_autoptr (GFile) file = NULL;

  if (response == GTK_RESPONSE_ACCEPT && window_of (choice->owner) != NULL)
    file = gtk_file_chooser_get_file (chooser);
  if (file != NULL)
    choice->chosen (file, choice->owner);
  g_object_unref (choice->owner);
  g_free (choice);
  g_object_unref (chooser);
}

static void
choose (GtkWidget *owner, GtkFileChooserAction action, const char *title, const char *name,
        StkChosenFunc chosen)
{
  GtkFileChooserNative *chooser = gtk_file_chooser_native_new (title, window_of (owner), action,
                                                               NULL, NULL);
  Choice *choice = g_new (Choice, 1);

  *choice = (Choice){ g_object_ref (owner), chosen };
  if (name != NULL)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (chooser), name);
  g_signal_connect (chooser, "response", G_CALLBACK (chooser_response_cb), choice);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
stk_choose_file (GtkWidget *owner, const char *title, StkChosenFunc chosen)
{
  g_return_if_fail (GTK_IS_WIDGET (owner));

  choose (owner, GTK_FILE_CHOOSER_ACTION_OPEN, title, NULL, chosen);
}

void
stk_choose_folder (GtkWidget *owner, const char *title, StkChosenFunc chosen)
{
  g_return_if_fail (GTK_IS_WIDGET (owner));

  choose (owner, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, title, NULL, chosen);
}

void
stk_choose_save (GtkWidget *owner, const char *title, const char *name, StkChosenFunc chosen)
{
  g_return_if_fail (GTK_IS_WIDGET (owner));

  choose (owner, GTK_FILE_CHOOSER_ACTION_SAVE, title, name, chosen);
}

static void
uri_shown_cb (GObject *window, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!gtk_show_uri_full_finish (GTK_WINDOW (window), result, &error)
      && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    gtk_widget_activate_action (GTK_WIDGET (window), "win.toast", "s", error->message);
}

void
stk_show_file (GtkWidget *widget, GFile *file)
{
  g_autofree char *uri = g_file_get_uri (file);

  g_return_if_fail (GTK_IS_WIDGET (widget));

  gtk_show_uri_full (window_of (widget), uri, GDK_CURRENT_TIME, NULL, uri_shown_cb, NULL);
}

GtkWidget *
stk_alert_new (GtkWidget *parent, const char *heading, const char *body)
{
  g_return_val_if_fail (GTK_IS_WIDGET (parent), NULL);

  GtkWidget *alert = adw_message_dialog_new (window_of (parent), heading, body);

  adw_message_dialog_set_close_response (ADW_MESSAGE_DIALOG (alert), "cancel");
  return alert;
}

void
stk_alert_add_response (GtkWidget *alert, const char *id, const char *label, StkResponseLook look)
{
  g_return_if_fail (GTK_IS_WIDGET (alert));

  static const AdwResponseAppearance appearances[] = {
    [STK_RESPONSE_PLAIN] = ADW_RESPONSE_DEFAULT,
    [STK_RESPONSE_SUGGESTED] = ADW_RESPONSE_SUGGESTED,
    [STK_RESPONSE_DESTRUCTIVE] = ADW_RESPONSE_DESTRUCTIVE,
  };
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (alert);

  adw_message_dialog_add_response (dialog, id, label);
  adw_message_dialog_set_response_appearance (dialog, id, appearances[look]);
  if (look == STK_RESPONSE_SUGGESTED)
    adw_message_dialog_set_default_response (dialog, id);
}

void
stk_alert_present (GtkWidget *alert)
{
  g_return_if_fail (GTK_IS_WIDGET (alert));

  gtk_window_present (GTK_WINDOW (alert));
}

void
stk_alert (GtkWidget *parent, const char *heading, const char *body)
{
  g_return_if_fail (GTK_IS_WIDGET (parent));

  GtkWidget *alert = stk_alert_new (parent, heading, body);

  stk_alert_add_response (alert, "cancel", _ ("_Close"), STK_RESPONSE_PLAIN);
  stk_alert_present (alert);
}

void
stk_show_about (GtkWidget *parent)
{
  g_return_if_fail (GTK_IS_WIDGET (parent));

  adw_show_about_window (window_of (parent), "application-name", "Stakeout", "application-icon",
                         STK_APP_ID, "version", STK_VERSION, "license-type", GTK_LICENSE_MIT_X11,
                         "comments",
                         _ ("Find out why a Python job is slow or stuck, without touching its "
                            "code. The sampling is done by py-spy."),
                         /* Translators: say here who or what made the translation. */
                         "translator-credits", _ ("translator-credits"), NULL);
}

void
stk_show_preferences (GtkWidget *parent, AdwPreferencesPage *page)
{
  g_return_if_fail (GTK_IS_WIDGET (parent));

  AdwPreferencesWindow *window = g_object_new (
      ADW_TYPE_PREFERENCES_WINDOW, "transient-for", window_of (parent), "destroy-with-parent", TRUE,
      "search-enabled", FALSE, "default-height", 680, NULL);

  adw_preferences_window_add (window, page);
  gtk_window_present (GTK_WINDOW (window));
}

void
stk_row_set_plain_subtitle (AdwActionRow *row, const char *text)
{
  g_autoptr (GString) markup = g_string_new (NULL);

  stk_text_append_xml (markup, text);
  adw_action_row_set_subtitle (row, markup->str);
}

void
stk_status_set_plain_description (AdwStatusPage *page, const char *text)
{
  g_autoptr (GString) markup = g_string_new (NULL);

  stk_text_append_xml (markup, text);
  adw_status_page_set_description (page, markup->str);
}

void
stk_notification_set_plain_body (GNotification *notification, const char *text)
{
  g_autoptr (GString) body = g_string_new (text);

  g_string_replace (body, "<", "‹", 0);
  g_string_replace (body, ">", "›", 0);
  g_notification_set_body (notification, body->str);
}

void
stk_widget_get_color (GtkWidget *widget, GdkRGBA *color)
{
  g_return_if_fail (GTK_IS_WIDGET (widget));

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), color);
}

void
stk_add_style_sheet (const char *resource_path)
{
  GdkDisplay *display = gdk_display_get_default ();
  GtkCssProvider *provider;

  if (g_object_get_data (G_OBJECT (display), resource_path) != NULL)
    return;
  provider = gtk_css_provider_new ();
  gtk_css_provider_load_from_resource (provider, resource_path);
  gtk_style_context_add_provider_for_display (display, GTK_STYLE_PROVIDER (provider),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  g_object_set_data_full (G_OBJECT (display), resource_path, provider, g_object_unref);
}

int
stk_scale_with_text (int pixels)
{
  int dpi; /* in 1024ths; -1 for the default */

  g_object_get (gtk_settings_get_default (), "gtk-xft-dpi", &dpi, NULL);
  return dpi > 0 ? (int) (pixels * (dpi / 1024.0) / 96) : pixels;
}

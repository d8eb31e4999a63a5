#include "config.h"

#include "ui/stacks/keep-watching.h"

#include "record/watch/watch.h"
#include "ui/compat.h"
#include "ui/settings.h"

#include <glib/gi18n.h>

#define WATCHES_KEY "stk-watches"
#define NAME_KEY "stk-name"

static void
end_watch (gpointer watch)
{
  stk_watch_stop (watch, FALSE);
  g_object_unref (watch);
}

/* StkWatch by StkProcess. */
static GHashTable *
get_watches (GtkWidget *window)
{
  GHashTable *watches = g_object_get_data (G_OBJECT (window), WATCHES_KEY);

  if (watches != NULL)
    return watches;
  watches = g_hash_table_new_full (stk_process_hash, stk_process_equal,
                                   (GDestroyNotify) stk_process_unref, end_watch);
  g_object_set_data_full (G_OBJECT (window), WATCHES_KEY, watches,
                          (GDestroyNotify) g_hash_table_unref);
  return watches;
}

static void
notify (StkWatch *watch, const char *text, const char *folder)
{
  g_autofree char *title = g_strdup_printf (
      folder != NULL ? _ ("Problem in %s") : _ ("Could Not Save a Report on %s"),
      (const char *) g_object_get_data (G_OBJECT (watch), NAME_KEY));
  g_autoptr (GNotification) notification = g_notification_new (title);
  g_autofree char *uri = folder != NULL ? g_filename_to_uri (folder, NULL, NULL) : NULL;

  stk_notification_set_plain_body (notification, text);
  if (uri != NULL)
    g_notification_set_default_action_and_target (notification, "app.open", "s", uri);
  g_application_send_notification (g_application_get_default (), uri != NULL ? uri : "unsaved",
                                   notification);
}

static void
saved_cb (StkWatch *watch, const char *folder, const char *summary, const char *trigger,
          GtkWidget *window)
{
  notify (watch, summary, folder);
}

static void
unsaved_cb (StkWatch *watch, const char *text, GtkWidget *window)
{
  notify (watch, text, NULL);
}

static void
remark_cb (StkWatch *watch, const char *text, GtkWidget *window)
{
  gtk_widget_activate_action (window, "win.toast", "s", text);
}

static gboolean
is_watch (gpointer process, gpointer watch, gpointer wanted)
{
  return watch == wanted;
}

static void
ended_cb (GObject *watch, GAsyncResult *result, gpointer data)
{
  g_autofree GWeakRef *reference = data;
  g_autoptr (GtkWidget) window = g_weak_ref_get (reference);
  g_autoptr (GError) error = NULL;

  g_weak_ref_clear (reference);
  if (window == NULL)
    return;
  if (!stk_watch_run_finish (STK_WATCH (watch), result, &error))
    remark_cb (STK_WATCH (watch), error->message, window);
  g_hash_table_foreach_remove (get_watches (window), is_watch, watch);
}

gboolean
stk_keep_watching_get (GtkWidget *window, const StkTargets *targets)
{
  g_return_val_if_fail (GTK_IS_WIDGET (window) && targets != NULL, FALSE);

  return g_hash_table_contains (get_watches (window), targets->processes->pdata[0]);
}

void
stk_keep_watching_set (GtkWidget *window, StkFleet *fleet, StkTargets *targets, gboolean watching)
{
  StkWatchOptions options = STK_WATCH_OPTIONS_INIT;
  g_autofree char *parent = NULL;
  GWeakRef *reference;
  StkWatch *watch;

  g_return_if_fail (GTK_IS_WIDGET (window) && STK_IS_FLEET (fleet) && targets != NULL);

  if (!watching)
    g_hash_table_remove (get_watches (window), targets->processes->pdata[0]);
  if (!watching || stk_keep_watching_get (window, targets))
    return;

  options.save_arguments = stk_settings_get_record_options ().save_arguments;
  watch = stk_watch_new (fleet, targets, &options);
  g_hash_table_insert (get_watches (window), stk_process_ref (targets->processes->pdata[0]), watch);
  g_object_set_data_full (G_OBJECT (watch), NAME_KEY, g_strdup (targets->name), g_free);
  g_signal_connect_object (watch, "saved", G_CALLBACK (saved_cb), window, 0);
  g_signal_connect_object (watch, "unsaved", G_CALLBACK (unsaved_cb), window, 0);
  g_signal_connect_object (watch, "remark", G_CALLBACK (remark_cb), window, 0);

  reference = g_new (GWeakRef, 1);
  g_weak_ref_init (reference, window);
  parent = stk_settings_dup_reports_folder ();
  stk_watch_run_async (watch, parent, ended_cb, reference);
}

#include "ui/stacks/save.h"

#include "analysis/summary/failures.h"
#include "store/writer-async.h"
#include "ui/compat.h"
#include "ui/local-path.h"
#include "ui/settings.h"

#include <glib/gi18n.h>

#define SAVE_KEY "stk-save"

/* Belongs to the window, so that leaving the page does not lose a result that failed to save. */
typedef struct
{
  StkCapture *capture;
  gboolean keep_locals;
} Save;

static void save_into (GtkWidget *window, const char *parent);

static void
save_free (gpointer data)
{
  Save *save = data;

  stk_capture_unref (save->capture);
  g_free (save);
}

static void
folder_chosen_cb (GFile *folder, gpointer window)
{
  const char *path = stk_require_local_path (window, folder);

  if (path != NULL)
    save_into (window, path);
}

static void
failure_response_cb (GtkWidget *window, const char *response)
{
  if (g_str_equal (response, "choose"))
    stk_choose_folder (window, _ ("Choose a Folder for the Report"), folder_chosen_cb);
}

static void
saved_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkWidget) window = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = stk_capture_write_finish (result, &error);
  g_autofree char *uri = NULL;
  GtkWidget *alert;

  g_application_release (g_application_get_default ());
  if (!gtk_widget_get_realized (window))
    return;
  if (folder != NULL)
    {
      uri = g_filename_to_uri (folder, NULL, NULL);
      gtk_widget_activate_action (window, "win.open", "s", uri != NULL ? uri : folder);
      return;
    }

  alert = stk_alert_new (window, _ ("Report Not Saved"), error->message);
  stk_alert_add_response (alert, "cancel", _ ("_Cancel"), STK_RESPONSE_PLAIN);
  stk_alert_add_response (alert, "choose", _ ("_Save Elsewhere…"), STK_RESPONSE_SUGGESTED);
  g_signal_connect_object (alert, "response", G_CALLBACK (failure_response_cb), window,
                           G_CONNECT_SWAPPED);
  stk_alert_present (alert);
}

static void
save_into (GtkWidget *window, const char *parent)
{
  const Save *save = g_object_get_data (G_OBJECT (window), SAVE_KEY);

  /* Quitting waits for the folder. */
  g_application_hold (g_application_get_default ());
  stk_capture_write_async (save->capture, parent, save->keep_locals, saved_cb,
                           g_object_ref (window));
}

void
stk_capture_write_as_report (GtkWidget *page, StkCapture *capture, gboolean keep_locals)
{
  g_return_if_fail (GTK_IS_WIDGET (page));

  GtkWidget *window = GTK_WIDGET (gtk_widget_get_root (page));
  g_autofree char *parent = stk_settings_dup_reports_folder ();
  Save *save = g_new (Save, 1);

  *save = (Save){ stk_capture_ref (capture), keep_locals };
  g_object_set_data_full (G_OBJECT (window), SAVE_KEY, save, save_free);
  save_into (window, parent);
}

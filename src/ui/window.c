#include "config.h"

#include "ui/window.h"

#include "ui/compat.h"
#include "ui/dialogs/compare.h"
#include "ui/job-actions.h"
#include "ui/opening/location.h"
#include "ui/opening/opening-page.h"
#include "ui/reports/page.h"
#include "ui/settings.h"

#include <glib/gi18n.h>

struct _StkWindow
{
  AdwApplicationWindow parent_instance;

  AdwToastOverlay *toasts;
  StkPageStack *pages;
  StkJobActions *job_actions;
};

G_DEFINE_FINAL_TYPE (StkWindow, stk_window, ADW_TYPE_APPLICATION_WINDOW)

void
stk_window_open (StkWindow *self, GFile *const *files, guint n_files)
{
  g_return_if_fail (STK_IS_WINDOW (self));

  stk_page_stack_push (self->pages, stk_opening_page_new (files, n_files));
}

static void
open_file (GFile *file, gpointer self)
{
  stk_window_open (self, &file, 1);
}

static void
open_cb (GSimpleAction *action, GVariant *location, gpointer self)
{
  g_autoptr (GFile) file = g_file_new_for_commandline_arg (g_variant_get_string (location, NULL));

  open_file (file, self);
}

static void
choose_file_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  stk_choose_file (self, _ ("Open Profile"), open_file);
}

static void
choose_folder_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  stk_choose_folder (self, _ ("Open Report Folder"), open_file);
}

static void
choose_location_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  stk_ask_location (self);
}

static void
compare_cb (GSimpleAction *action, GVariant *locations, gpointer self)
{
  g_autoptr (GFile) before = NULL;
  g_autoptr (GFile) after = NULL;
  const char *first;
  const char *second;

  g_variant_get (locations, "(&s&s)", &first, &second);
  before = g_file_new_for_commandline_arg (first);
  after = g_file_new_for_commandline_arg (second);
  stk_page_stack_push (STK_WINDOW (self)->pages, stk_opening_page_new_comparison (before, after));
}

static void
reports_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  StkPageStack *pages = STK_WINDOW (self)->pages;

  if (!STK_IS_REPORTS_PAGE (stk_page_stack_get_top (pages)))
    stk_page_stack_push (pages, g_object_new (STK_TYPE_REPORTS_PAGE, NULL));
}

static void
choose_comparison_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  stk_ask_comparison (self);
}

/* One line that is a path or an address names a file. Any other text is read itself. */
static void
open_text (StkWindow *self, const char *text)
{
  g_autofree char *line = g_strstrip (g_strdup (text));

  if (g_regex_match_simple ("\\A(?:/|s3://|file://)[^\\r\\n]*\\z", line, G_REGEX_RAW, 0))
    gtk_widget_activate_action (GTK_WIDGET (self), "win.open", "s", line);
  else
    stk_page_stack_push (self->pages, stk_opening_page_new_for_text (text));
}

static void
pasted_cb (GObject *clipboard, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (StkWindow) self = user_data;
  g_autofree char *text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);

  if (!gtk_widget_get_visible (GTK_WIDGET (self)))
    return;
  if (text != NULL && *text != '\0')
    open_text (self, text);
  else
    adw_toast_overlay_add_toast (self->toasts,
                                 adw_toast_new (_ ("Copy a stack dump or a log first")));
}

static void
paste_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gdk_clipboard_read_text_async (gtk_widget_get_clipboard (self), NULL, pasted_cb,
                                 g_object_ref (self));
}

static gboolean
drop_cb (StkWindow *self, const GValue *value)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new ();

  if (G_VALUE_HOLDS_STRING (value))
    {
      open_text (self, g_value_get_string (value) != NULL ? g_value_get_string (value) : "");
      return TRUE;
    }
  for (GSList *l = g_value_get_boxed (value); l != NULL; l = l->next)
    g_ptr_array_add (files, l->data);
  if (files->len > 0)
    stk_window_open (self, (GFile **) files->pdata, files->len);
  return files->len > 0;
}

static void
back_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  StkWindow *self = user_data;
  StkRecordingPage *busy = stk_job_actions_get_busy_page (self->job_actions);

  if (GTK_WIDGET (busy) == stk_page_stack_get_top (self->pages))
    stk_recording_page_ask_to_leave (busy, FALSE);
  else
    stk_page_stack_pop (self->pages);
}

static void
toast_cb (GSimpleAction *action, GVariant *text, gpointer self)
{
  g_autofree char *markup = g_markup_escape_text (g_variant_get_string (text, NULL), -1);

  adw_toast_overlay_add_toast (STK_WINDOW (self)->toasts, adw_toast_new (markup));
}

static gboolean
stk_window_close_request (GtkWindow *window)
{
  StkRecordingPage *busy = stk_job_actions_get_busy_page (STK_WINDOW (window)->job_actions);
  int width;
  int height;

  if (busy != NULL)
    {
      stk_recording_page_ask_to_leave (busy, TRUE);
      return TRUE;
    }
  gtk_window_get_default_size (window, &width, &height);
  g_settings_set_int (stk_settings (), "window-width", width);
  g_settings_set_int (stk_settings (), "window-height", height);
  g_settings_set_boolean (stk_settings (), "window-maximized", gtk_window_is_maximized (window));
  return GTK_WINDOW_CLASS (stk_window_parent_class)->close_request (window);
}

static void
stk_window_dispose (GObject *object)
{
  StkWindow *self = STK_WINDOW (object);

  g_clear_pointer (&self->job_actions, stk_job_actions_free);

  G_OBJECT_CLASS (stk_window_parent_class)->dispose (object);
}

static void
stk_window_class_init (StkWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = stk_window_dispose;
  GTK_WINDOW_CLASS (klass)->close_request = stk_window_close_request;

  g_type_ensure (STK_TYPE_PAGE_STACK);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/window.ui");
  gtk_widget_class_bind_template_child (widget_class, StkWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, StkWindow, pages);

  /* Unlike accelerators, these leave the key to an entry or a page that has a use for it. */
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_q, 0, "window.close", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_v, GDK_CONTROL_MASK, "win.paste",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_l, GDK_CONTROL_MASK,
                                       "win.choose-location", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Left, GDK_ALT_MASK, "win.back", NULL);
}

static void
add_settings_actions (StkWindow *self)
{
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();
  g_autoptr (GAction) duration = g_settings_create_action (stk_settings (), "duration");
  g_autoptr (GAction) mode = g_settings_create_action (stk_settings (), "mode");

  g_action_map_add_action (G_ACTION_MAP (group), duration);
  g_action_map_add_action (G_ACTION_MAP (group), mode);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "settings", G_ACTION_GROUP (group));
}

static void
stk_window_init (StkWindow *self)
{
  static const GActionEntry actions[] = {
    { "back", back_cb },
    { "toast", toast_cb, "s" },
    { "open", open_cb, "s" },
    { "compare", compare_cb, "(ss)" },
    { "choose-file", choose_file_cb },
    { "choose-folder", choose_folder_cb },
    { "choose-location", choose_location_cb },
    { "paste", paste_cb },
    { "reports", reports_cb },
    { "choose-comparison", choose_comparison_cb },
  };
  GtkDropTarget *drop = gtk_drop_target_new (G_TYPE_INVALID, GDK_ACTION_COPY);
  GType dropped[] = { GDK_TYPE_FILE_LIST, G_TYPE_STRING };

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  add_settings_actions (self);
  gtk_drop_target_set_gtypes (drop, dropped, G_N_ELEMENTS (dropped));
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (drop_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self->pages), GTK_EVENT_CONTROLLER (drop));
  g_object_set (self, "default-width", g_settings_get_int (stk_settings (), "window-width"),
                "default-height", g_settings_get_int (stk_settings (), "window-height"),
                "maximized", g_settings_get_boolean (stk_settings (), "window-maximized"), NULL);
  self->job_actions = stk_job_actions_new (GTK_APPLICATION_WINDOW (self), self->pages);
}

StkWindow *
stk_window_new (GtkApplication *application)
{
  return g_object_new (STK_TYPE_WINDOW, "application", application, NULL);
}

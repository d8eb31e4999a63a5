#include "config.h"

#include "ui/application.h"

#include "process/program-log.h"
#include "ui/compat.h"
#include "ui/dialogs/preferences.h"
#include "ui/window.h"

#include <glib/gi18n.h>
#include <stdio.h>

struct _StkApplication
{
  AdwApplication parent_instance;
};

G_DEFINE_FINAL_TYPE (StkApplication, stk_application, ADW_TYPE_APPLICATION)

static StkWindow *
ensure_window (gpointer application)
{
  for (GList *l = gtk_application_get_windows (application); l != NULL; l = l->next)
    if (STK_IS_WINDOW (l->data))
      return l->data;
  return stk_window_new (application);
}

static StkWindow *
present_window (gpointer application)
{
  StkWindow *window = ensure_window (application);

  gtk_window_present (GTK_WINDOW (window));
  return window;
}

/* The window's actions are also the application's, for `gapplication action` and notifications. */
static void
forward_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  g_action_group_activate_action (G_ACTION_GROUP (present_window (application)),
                                  g_action_get_name (G_ACTION (action)), parameter);
}

static void
about_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  stk_show_about (GTK_WIDGET (present_window (application)));
}

static void
preferences_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  stk_show_preferences (GTK_WIDGET (present_window (application)),
                        g_object_new (STK_TYPE_PREFERENCES_PAGE, NULL));
}

static void
quit_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  gtk_window_close (GTK_WINDOW (present_window (application)));
}

static void
stk_application_startup (GApplication *application)
{
  static const GActionEntry actions[] = {
    { "about", about_cb },
    { "quit", quit_cb },
    { "preferences", preferences_cb },
    { "back", forward_cb },
    { "open", forward_cb, "s" },
    { "compare", forward_cb, "(ss)" },
    { "demo", forward_cb },
    { "search", forward_cb, "s" },
    { "refresh", forward_cb },
    { "record", forward_cb },
    { "stop", forward_cb },
    { "dump", forward_cb },
    { "live", forward_cb },
    { "lock", forward_cb },
    { "hosts", forward_cb },
    { "reports", forward_cb },
    { "record-again", forward_cb },
  };
  static const char *const accelerators[][3] = {
    { "app.quit", "<Control>q" },
    { "window.close", "<Control>w" },
    { "app.preferences", "<Control>comma" },
    { "win.command", "<Control>n" },
    { "win.reports", "<Control>h" },
    { "win.choose-folder", "<Control>o" },
    { "win.choose-file", "<Control><Shift>o" },
  };

  G_APPLICATION_CLASS (stk_application_parent_class)->startup (application);

  gtk_window_set_default_icon_name (STK_APP_ID);
  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   application);
  for (guint i = 0; i < G_N_ELEMENTS (accelerators); i++)
    gtk_application_set_accels_for_action (GTK_APPLICATION (application), accelerators[i][0],
                                           &accelerators[i][1]);
}

static void
stk_application_activate (GApplication *application)
{
  present_window (application);
}

static void
stk_application_open (GApplication *application, GFile **files, int n_files, const char *hint)
{
  stk_window_open (present_window (application), files, n_files);
}

static int
stk_application_handle_local_options (GApplication *application, GVariantDict *options)
{
  if (g_variant_dict_contains (options, "version"))
    {
      printf ("stakeout %s\n", STK_VERSION);
      return EXIT_SUCCESS;
    }
  if (g_variant_dict_contains (options, "verbose"))
    stk_program_log_enable ();
  if (g_variant_dict_contains (options, "demo") && g_application_register (application, NULL, NULL))
    g_action_group_activate_action (G_ACTION_GROUP (application), "demo", NULL);
  return -1;
}

static void
stk_application_class_init (StkApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  application_class->startup = stk_application_startup;
  application_class->activate = stk_application_activate;
  application_class->open = stk_application_open;
  application_class->handle_local_options = stk_application_handle_local_options;
}

static void
stk_application_init (StkApplication *self)
{
  GApplication *application = G_APPLICATION (self);

  g_application_set_option_context_parameter_string (application, _ ("[PATH…]"));
  g_application_set_option_context_summary (
      application, _ ("Find out why a Python job is slow or stuck.\n"
                      "PATH is a report folder, its report.json, or a profile."));
  g_application_add_main_option (application, "demo", 0, 0, G_OPTION_ARG_NONE,
                                 _ ("Start a demo job of four ranks, one of them slow"), NULL);
  g_application_add_main_option (application, "verbose", 0, 0, G_OPTION_ARG_NONE,
                                 _ ("Show each program that is started, and how it ended"), NULL);
  g_application_add_main_option (application, "version", 0, 0, G_OPTION_ARG_NONE,
                                 _ ("Print the version and exit"), NULL);
}

GApplication *
stk_application_new (void)
{
  g_set_application_name ("Stakeout");
  return g_object_new (STK_TYPE_APPLICATION, "application-id", STK_APP_ID, "flags",
                       G_APPLICATION_HANDLES_OPEN, NULL);
}

#include "config.h"

#include "ui/window.h"

#include "ui/compat.h"
#include "ui/opening/opening-page.h"
#include "ui/page-stack.h"
#include "ui/settings.h"

#include <glib/gi18n.h>

struct _StkWindow
{
  AdwApplicationWindow parent_instance;

  AdwToastOverlay *toasts;
  StkPageStack *pages;
};

G_DEFINE_FINAL_TYPE (StkWindow, stk_window, ADW_TYPE_APPLICATION_WINDOW)

void
stk_window_open (StkWindow *self, GFile *const *files, guint n_files)
{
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
back_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  StkWindow *self = user_data;

  stk_page_stack_pop (self->pages);
}

static void
toast_cb (GSimpleAction *action, GVariant *text, gpointer user_data)
{
  StkWindow *self = user_data;
  g_autofree char *markup = g_markup_escape_text (g_variant_get_string (text, NULL), -1);

  adw_toast_overlay_add_toast (self->toasts, adw_toast_new (markup));
}

static void
stk_window_class_init (StkWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (STK_TYPE_PAGE_STACK);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/window.ui");
  gtk_widget_class_bind_template_child (widget_class, StkWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, StkWindow, pages);
}

static void
stk_window_init (StkWindow *self)
{
  static const GActionEntry actions[] = {
    { "back", back_cb },
    { "toast", toast_cb, "s" },
    { "open", open_cb, "s" },
    { "choose-file", choose_file_cb },
    { "choose-folder", choose_folder_cb },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  gtk_window_set_default_size (GTK_WINDOW (self),
                               g_settings_get_int (stk_settings (), "window-width"),
                               g_settings_get_int (stk_settings (), "window-height"));
  stk_page_stack_push (self->pages, adw_status_page_new ());
}

StkWindow *
stk_window_new (GtkApplication *application)
{
  return g_object_new (STK_TYPE_WINDOW, "application", application, NULL);
}

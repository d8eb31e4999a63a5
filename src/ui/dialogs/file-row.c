#include "config.h"

#include "ui/dialogs/file-row.h"

#include "ui/compat.h"
#include "ui/opening/recent.h"

#include <glib/gi18n.h>

struct _StkFileRow
{
  AdwActionRow parent_instance;

  char *uri;
};

G_DEFINE_FINAL_TYPE (StkFileRow, stk_file_row, ADW_TYPE_ACTION_ROW)

const char *
stk_file_row_get_uri (StkFileRow *self)
{
  g_return_val_if_fail (STK_IS_FILE_ROW (self), NULL);

  return self->uri;
}

static void
set_file (GFile *file, gpointer user_data)
{
  StkFileRow *self = user_data;
  g_autofree char *label = stk_file_dup_label (file);

  g_free (self->uri);
  self->uri = g_file_get_uri (file);
  stk_row_set_plain_subtitle (ADW_ACTION_ROW (self), label);
}

void
stk_file_row_set_uri (StkFileRow *self, const char *uri)
{
  g_autoptr (GFile) file = g_file_new_for_uri (uri);

  g_return_if_fail (STK_IS_FILE_ROW (self));

  set_file (file, self);
}

static void
open_cb (GtkWidget *self, const char *action, GVariant *uri)
{
  stk_file_row_set_uri (STK_FILE_ROW (self), g_variant_get_string (uri, NULL));
}

static void
choose_file_cb (GtkWidget *self, const char *action, GVariant *parameter)
{
  stk_choose_file (self, _ ("Open Profile"), set_file);
}

static void
choose_folder_cb (GtkWidget *self, const char *action, GVariant *parameter)
{
  stk_choose_folder (self, _ ("Open Report Folder"), set_file);
}

static void
stk_file_row_finalize (GObject *object)
{
  g_free (STK_FILE_ROW (object)->uri);

  G_OBJECT_CLASS (stk_file_row_parent_class)->finalize (object);
}

static void
stk_file_row_class_init (StkFileRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = stk_file_row_finalize;

  gtk_widget_class_install_action (widget_class, "file.open", "s", open_cb);
  gtk_widget_class_install_action (widget_class, "file.choose-file", NULL, choose_file_cb);
  gtk_widget_class_install_action (widget_class, "file.choose-folder", NULL, choose_folder_cb);
}

static void
stk_file_row_init (StkFileRow *self)
{
  g_autoptr (GMenuModel) menu = stk_open_menu_new ("file");
  GtkWidget *button = g_object_new (GTK_TYPE_MENU_BUTTON, "label", _ ("Choose"), "menu-model", menu,
                                    "valign", GTK_ALIGN_CENTER, NULL);

  adw_action_row_add_suffix (ADW_ACTION_ROW (self), button);
  adw_action_row_set_activatable_widget (ADW_ACTION_ROW (self), button);
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), _ ("Nothing chosen"));
}

#include "config.h"

#include "ui/dialogs/command.h"

#include "base/paths.h"
#include "process/command.h"
#include "process/secrets/arguments.h"
#include "ui/compat.h"
#include "ui/local-path.h"

#include <glib/gi18n.h>

struct _StkCommandDialog
{
  AdwWindow parent_instance;

  GtkWidget *record;
  GtkWidget *command;
  AdwActionRow *folder_row;

  StkCommandFunc chosen;
};

G_DEFINE_FINAL_TYPE (StkCommandDialog, stk_command_dialog, ADW_TYPE_WINDOW)

/* Offered again the next time, but never stored: a command may hold secrets. */
static char *last_command;
static char *last_folder;

static GStrv
parse (StkCommandDialog *self)
{
  return stk_command_parse (gtk_editable_get_text (GTK_EDITABLE (self->command)));
}

static void
changed_cb (StkCommandDialog *self)
{
  g_auto (GStrv) argv = parse (self);

  gtk_widget_set_sensitive (self->record, argv != NULL);
}

static void
record_cb (StkCommandDialog *self)
{
  g_auto (GStrv) argv = parse (self);

  if (argv == NULL)
    return;
  g_free (last_command);
  last_command = g_strdup (gtk_editable_get_text (GTK_EDITABLE (self->command)));
  self->chosen (gtk_window_get_transient_for (GTK_WINDOW (self)), (const char *const *) argv,
                last_folder);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
use_folder (GFile *folder, gpointer self)
{
  if (stk_require_local_path (self, folder) == NULL)
    return;
  g_free (last_folder);
  last_folder = g_file_get_path (folder);
  stk_row_set_plain_subtitle (STK_COMMAND_DIALOG (self)->folder_row, last_folder);
}

static void
chosen_cb (GFile *folder, gpointer self)
{
  stk_find_host_file (self, folder, use_folder);
}

static void
choose_cb (StkCommandDialog *self)
{
  stk_choose_folder (GTK_WIDGET (self), _ ("Run In"), chosen_cb);
}

static void
stk_command_dialog_class_init (StkCommandDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/dialogs/command.ui");
  gtk_widget_class_bind_template_child (widget_class, StkCommandDialog, record);
  gtk_widget_class_bind_template_child (widget_class, StkCommandDialog, command);
  gtk_widget_class_bind_template_child (widget_class, StkCommandDialog, folder_row);
  gtk_widget_class_bind_template_callback (widget_class, changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, choose_cb);
  gtk_widget_class_bind_template_callback (widget_class, record_cb);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
stk_command_dialog_init (StkCommandDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
stk_ask_command (GtkWindow *parent, StkCommandFunc chosen)
{
  g_return_if_fail (GTK_IS_WINDOW (parent));

  StkCommandDialog *self = g_object_new (STK_TYPE_COMMAND_DIALOG, "transient-for", parent, NULL);

  if (last_folder == NULL)
    last_folder = stk_in_flatpak () ? g_strdup (g_get_home_dir ()) : g_get_current_dir ();
  self->chosen = chosen;
  stk_row_set_plain_subtitle (self->folder_row, last_folder);
  gtk_editable_set_text (GTK_EDITABLE (self->command), last_command != NULL ? last_command : "");
  gtk_window_present (GTK_WINDOW (self));
  gtk_widget_grab_focus (self->command);
}

/* The last command still has the values that a report masks. */
static gboolean
was_last (const char *const *saved)
{
  g_auto (GStrv) last = last_command != NULL ? stk_command_parse (last_command) : NULL;
  g_auto (GStrv) masked_last = stk_arguments_mask_command ((const char *const *) last);
  g_auto (GStrv) masked = stk_arguments_mask_command (saved);

  return last != NULL
         && g_strv_equal ((const char *const *) masked_last, (const char *const *) masked);
}

static char *
join_quoted (const char *const *argv)
{
  GString *line = g_string_new (NULL);

  for (guint i = 0; argv[i] != NULL; i++)
    {
      gboolean plain = g_regex_match_simple ("^[\\w./=:,@+*-]+\\z", argv[i], 0, 0);
      g_autofree char *word = plain ? g_strdup (argv[i]) : g_shell_quote (argv[i]);

      g_string_append_printf (line, "%s%s", i > 0 ? " " : "", word);
    }
  return g_string_free (line, FALSE);
}

void
stk_ask_command_again (GtkWindow *parent, const char *const *masked, const char *folder,
                       StkCommandFunc chosen)
{
  g_return_if_fail (GTK_IS_WINDOW (parent) && masked != NULL);

  if (!was_last (masked))
    {
      g_free (last_command);
      last_command = join_quoted (masked);
      g_free (last_folder);
      last_folder = g_strdup (folder);
    }
  stk_ask_command (parent, chosen);
}

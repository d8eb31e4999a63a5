#include "config.h"

#include "ui/settings.h"

#include "base/paths.h"
#include "ui/local-path.h"

#include <unistd.h>

/* The schema that came with this program wins over one that another version installed. */
static GSettingsSchema *
find_schema (void)
{
  GSettingsSchemaSource *system = g_settings_schema_source_get_default ();
  g_autofree char *folder = stk_path_schemas ();
  GSettingsSchemaSource *own = g_settings_schema_source_new_from_directory (folder, system, TRUE,
                                                                            NULL);
  GSettingsSchema *schema = NULL;

  if (own != NULL || system != NULL)
    schema = g_settings_schema_source_lookup (own != NULL ? own : system, STK_APP_ID, TRUE);
  g_clear_pointer (&own, g_settings_schema_source_unref);
  if (schema == NULL)
    g_error ("The settings schema is not compiled. Run: glib-compile-schemas %s", folder);
  return schema;
}

GSettings *
stk_settings (void)
{
  static GSettings *settings;

  if (settings == NULL)
    {
      g_autoptr (GSettingsSchema) schema = find_schema ();

      settings = g_settings_new_full (schema, NULL, NULL);
    }
  return settings;
}

char *
stk_settings_dup_reports_folder (void)
{
  g_autofree char *chosen = g_settings_get_string (stk_settings (), "reports-folder");
  const char *documents = g_get_user_special_dir (G_USER_DIRECTORY_DOCUMENTS);

  if (chosen[0] != '\0')
    return g_steal_pointer (&chosen);
  /* Most of what a Flatpak sees is private to its sandbox, and lost on exit. */
  if (stk_in_flatpak () && (documents == NULL || g_str_equal (documents, g_get_home_dir ())))
    return g_build_filename (g_get_user_data_dir (), "reports", NULL);
  if (!stk_in_flatpak () && (isatty (STDIN_FILENO) || isatty (STDERR_FILENO)))
    return g_get_current_dir ();
  return g_build_filename (documents != NULL ? documents : g_get_home_dir (), "Stakeout", NULL);
}

StkRecordOptions
stk_settings_get_record_options (void)
{
  GSettings *settings = stk_settings ();
  g_autofree char *mode = g_settings_get_string (settings, "mode");

  return (StkRecordOptions){
    .duration = g_settings_get_uint (settings, "duration"),
    .rate = (int) g_settings_get_uint (settings, "rate"),
    .mode = stk_mode_from_string (mode),
    .blocking = g_settings_get_boolean (settings, "blocking"),
    .native = g_settings_get_boolean (settings, "native"),
    .svg_record = g_settings_get_boolean (settings, "svg-record"),
    .save_arguments = g_settings_get_boolean (settings, "save-arguments"),
  };
}

gboolean
stk_settings_set_path (GtkWidget *owner, const char *key, GFile *file)
{
  g_return_val_if_fail (GTK_IS_WIDGET (owner), FALSE);

  const char *path = stk_require_local_path (owner, file);

  return path != NULL && g_settings_set_string (stk_settings (), key, path);
}

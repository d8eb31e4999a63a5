#include "config.h"

#include "base/paths.h"

#include <string.h>

#define FLATPAK_INFO "/.flatpak-info"

/* Tests lie deeper in the build folder than the programs do. */
static char *
find_build_folder (const char *program_folder)
{
  g_autofree char *folder = g_strdup (program_folder);

  for (guint level = 0; level < 3; level++)
    {
      g_autofree char *marker = g_build_filename (folder, "..", "meson-private", NULL);
      char *parent = g_path_get_dirname (folder);

      if (g_file_test (marker, G_FILE_TEST_IS_DIR))
        return parent;
      g_free (folder);
      folder = parent;
    }
  return NULL;
}

static char *
locate (const char *in_build, const char *in_prefix, const char *name)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program != NULL ? program : "/");
  g_autofree char *build = find_build_folder (folder);

  if (build != NULL)
    return g_build_filename (build, in_build, name, NULL);
  if (g_path_is_absolute (in_prefix))
    return g_build_filename (in_prefix, name, NULL);
  if (g_str_has_suffix (folder, "/" STK_BINDIR))
    folder[strlen (folder) - strlen (STK_BINDIR)] = '\0';
  return g_build_filename (folder, in_prefix, name, NULL);
}

char *
stk_path_libexec (const char *name)
{
  return locate ("src", STK_LIBEXECDIR, name);
}

char *
stk_path_data (const char *name)
{
  return locate ("data", STK_DATADIR "/stakeout", name);
}

char *
stk_path_schemas (void)
{
  return locate ("data", STK_DATADIR "/glib-2.0/schemas", NULL);
}

char *
stk_path_locale (void)
{
  return locate ("po", STK_LOCALEDIR, NULL);
}

gboolean
stk_in_flatpak (void)
{
  return g_file_test (FLATPAK_INFO, G_FILE_TEST_EXISTS);
}

char *
stk_flatpak_dup_info (const char *group, const char *key)
{
  static GKeyFile *info;

  g_return_val_if_fail (group != NULL && key != NULL, NULL);

  if (g_once_init_enter (&info))
    {
      GKeyFile *loaded = g_key_file_new ();

      g_key_file_load_from_file (loaded, FLATPAK_INFO, G_KEY_FILE_NONE, NULL);
      g_once_init_leave (&info, loaded);
    }
  return g_key_file_get_string (info, group, key, NULL);
}

char *
stk_path_on_host (const char *path)
{
  g_autofree char *app_path = stk_flatpak_dup_info ("Instance", "app-path");

  if (app_path == NULL || !g_str_has_prefix (path, "/app/"))
    return g_strdup (path);
  return g_build_filename (app_path, path + strlen ("/app/"), NULL);
}

char *
stk_path_libexec_on_host (const char *name)
{
  g_autofree char *path = stk_path_libexec (name);

  return stk_path_on_host (path);
}

#include "host/launcher.h"

#include "base/paths.h"

static void
add_option (GStrvBuilder *builder, const char *option, const char *value)
{
  g_autofree char *word = g_strconcat (option, value, NULL);

  g_strv_builder_add (builder, word);
}

static GStrv
wrap_for_flatpak (const char *const *argv, const char *folder, const char *const *environment,
                  int last_fd)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (builder, "flatpak-spawn", "--host", "--watch-bus", NULL);
  /* The current folder may exist only in the sandbox. */
  add_option (builder, "--directory=", folder != NULL ? folder : "/");
  for (guint i = 0; environment != NULL && environment[i] != NULL; i++)
    add_option (builder, "--env=", environment[i]);
  for (int fd = 3; fd <= last_fd; fd++)
    {
      g_autofree char *number = g_strdup_printf ("%d", fd);

      add_option (builder, "--forward-fd=", number);
    }
  g_strv_builder_addv (builder, (const char **) argv);
  return g_strv_builder_end (builder);
}

GSubprocess *
stk_launcher_spawn (GSubprocessLauncher *launcher, const char *const *argv, const char *folder,
                    const char *const *environment, int last_fd, GError **error)
{
  g_return_val_if_fail (argv != NULL && argv[0] != NULL, NULL);

  if (stk_in_flatpak ())
    {
      g_auto (GStrv) wrapped = wrap_for_flatpak (argv, folder, environment, last_fd);

      return g_subprocess_launcher_spawnv (launcher, (const char *const *) wrapped, error);
    }

  if (folder != NULL)
    g_subprocess_launcher_set_cwd (launcher, folder);
  for (guint i = 0; environment != NULL && environment[i] != NULL; i++)
    {
      g_auto (GStrv) parts = g_strsplit (environment[i], "=", 2);

      g_subprocess_launcher_setenv (launcher, parts[0], parts[1], TRUE);
    }
  return g_subprocess_launcher_spawnv (launcher, argv, error);
}

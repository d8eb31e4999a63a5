#include "config.h"

#include "host/transport/launcher.h"

#include "base/paths.h"
#include "process/program-log.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define KEEPS_ENVIRONMENT_SINCE "1.15.6"

/* Flatpak sets these to values that hold only in the sandbox. */
static const char *const sandbox_variables[] = {
  "AT_SPI_BUS_ADDRESS=",
  "DBUS_",
  "DISPLAY=",
  "FLATPAK_",
  "HOST_XDG_",
  "LD_LIBRARY_PATH=",
  "OLDPWD=",
  "PATH=",
  "PS1=",
  "PULSE_",
  "PWD=",
  "SHELL=",
  "SSH_AUTH_SOCK=/run/flatpak/",
  "WAYLAND_",
  "XAUTHORITY=",
  "XDG_",
  "container=",
};

static struct
{
  char *from;
  char *to;
} redirected;

void
stk_launcher_redirect_folder (const char *from, const char *to)
{
  g_return_if_fail (from != NULL && to != NULL && redirected.from == NULL);

  redirected.from = g_strdup (from);
  redirected.to = g_strdup (to);
}

static gboolean
came_from_caller (const char *entry)
{
  g_autofree char *name = g_strndup (entry, strcspn (entry, "="));
  g_autofree char *of_runtime = stk_flatpak_dup_info ("Environment", name);

  for (guint i = 0; i < G_N_ELEMENTS (sandbox_variables); i++)
    if (g_str_has_prefix (entry, sandbox_variables[i]))
      return FALSE;
  /* D-Bus carries only UTF-8. */
  return of_runtime == NULL && name[0] != '\0' && g_utf8_validate (entry, -1, NULL);
}

/* For a Flatpak that does not keep the caller's environment. In a file, since any user can read a
 * command line. */
static int
write_callers_variables (void)
{
  g_auto (GStrv) entries = g_get_environ ();
  int fd = memfd_create ("environment", MFD_CLOEXEC);

  for (guint i = 0; fd >= 0 && entries[i] != NULL; i++)
    if (came_from_caller (entries[i]))
      dprintf (fd, "%s%c", entries[i], '\0');
  return fd;
}

static void
warn_of_hidden_variables (void)
{
  g_autofree char *version = stk_flatpak_dup_info ("Instance", "flatpak-version");

  if (version != NULL && strverscmp (version, KEEPS_ENVIRONMENT_SINCE) < 0)
    g_printerr (
        _ ("Flatpak %s hides PATH, PYTHONPATH and LD_LIBRARY_PATH from Stakeout. The command "
           "gets your virtual or Conda environment, but otherwise the desktop’s values. To "
           "pass one on, start the command with env NAME=\"$NAME\".\n"),
        version);
}

static void
add_descriptor (GStrvBuilder *builder, const char *option, int fd)
{
  g_autofree char *word = g_strdup_printf ("%s=%d", option, fd);

  g_strv_builder_add (builder, word);
}

static GSubprocess *
spawn_outside (GSubprocessLauncher *launcher, const char *const *argv, const char *folder,
               const char *const *environment, int last_fd, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *helper = stk_path_libexec_on_host ("stakeout-outside");
  g_autofree char *instance = stk_flatpak_dup_info ("Instance", "instance-id");
  g_auto (GStrv) whole = NULL;
  int variables = write_callers_variables ();

  /* The current folder may exist only in the sandbox. */
  g_strv_builder_add_many (builder, "flatpak-spawn", "--host", "--directory=/", NULL);
  if (folder != NULL)
    {
      g_strv_builder_add (builder, "--watch-bus");
      warn_of_hidden_variables ();
    }
  for (int fd = 3; fd <= last_fd; fd++)
    add_descriptor (builder, "--forward-fd", fd);
  if (variables >= 0)
    {
      g_subprocess_launcher_take_fd (launcher, variables, last_fd + 1);
      add_descriptor (builder, "--env-fd", last_fd + 1);
    }

  g_strv_builder_add_many (builder, helper, instance != NULL ? instance : "",
                           folder != NULL ? folder : "", NULL);
  if (environment != NULL)
    g_strv_builder_addv (builder, (const char **) environment);
  g_strv_builder_add (builder, "--");
  g_strv_builder_addv (builder, (const char **) argv);
  whole = g_strv_builder_end (builder);
  return stk_program_log_spawn (launcher, (const char *const *) whole, error);
}

GSubprocess *
stk_launcher_spawn (GSubprocessLauncher *launcher, const char *const *argv, const char *folder,
                    const char *const *environment, int last_fd, GError **error)
{
  g_return_val_if_fail (argv != NULL && argv[0] != NULL, NULL);

  if (stk_in_flatpak ())
    return spawn_outside (launcher, argv,
                          g_strcmp0 (folder, redirected.from) == 0 ? redirected.to : folder,
                          environment, last_fd, error);

  if (folder != NULL)
    g_subprocess_launcher_set_cwd (launcher, folder);
  for (guint i = 0; environment != NULL && environment[i] != NULL; i++)
    {
      g_auto (GStrv) parts = g_strsplit (environment[i], "=", 2);

      g_subprocess_launcher_setenv (launcher, parts[0], parts[1], TRUE);
    }
  return stk_program_log_spawn (launcher, argv, error);
}

#include "config.h"

#include "host/transport/sandbox.h"

#include "base/paths.h"
#include "host/transport/launcher.h"

#include <glib/gi18n.h>
#include <linux/magic.h>
#include <stdint.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Flatpak refuses to share these, and what is in them. */
static const char *const reserved_folders[] = { "/app/", "/dev/", "/etc/", "/proc/", "/usr/" };

/* What a script on the host printed; NULL if nothing, as when the host is out of reach. */
static GBytes *
run_on_host (const char *script, const char *argument)
{
  const char *argv[] = { "/bin/sh", "-c", script, "sh", argument, NULL };
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GSubprocess)
      process = stk_launcher_spawn (launcher, argv, NULL, NULL, STDERR_FILENO, NULL);
  g_autoptr (GBytes) output = NULL;

  if (process == NULL || !g_subprocess_communicate (process, NULL, NULL, &output, NULL, NULL)
      || g_bytes_get_size (output) == 0)
    return NULL;
  return g_steal_pointer (&output);
}

/* The line that it printed: "" if it failed, NULL if the host is out of reach. */
static char *
ask_host (const char *script, const char *argument)
{
  g_autoptr (GBytes) output = run_on_host (script, argument);

  return output != NULL ? g_strndup (g_bytes_get_data (output, NULL), g_bytes_get_size (output) - 1)
                        : NULL;
}

void
stk_sandbox_enter_callers_folder (void)
{
  g_autofree char *current = g_get_current_dir ();
  g_autofree char *callers = NULL;

  if (!stk_in_flatpak () || (!g_str_equal (current, g_get_home_dir ()) && strlen (current) > 1))
    return;
  callers = ask_host ("pwd -P", NULL);
  if (callers == NULL || callers[0] != '/' || g_file_test (callers, G_FILE_TEST_IS_DIR))
    return;
  if (g_mkdir_with_parents (callers, 0700) != 0 || chdir (callers) != 0)
    stk_launcher_redirect_folder (current, callers);
}

static char *
dup_existing_part (const char *path, struct stat *info)
{
  char *part = g_strdup (path);

  while (stat (part, info) != 0 && strlen (part) > 1)
    {
      g_autofree char *below = part;

      part = g_path_get_dirname (below);
    }
  return part;
}

/* A folder that the host has confirmed stays good: it may be out of reach when a recording ends. */
static gboolean
is_shared (const char *folder)
{
  G_LOCK_DEFINE_STATIC (confirmed);
  static GHashTable *confirmed;
  struct stat info = { 0 };
  struct statfs system = { 0 };
  g_autofree char *part = dup_existing_part (folder, &info);
  g_autofree char *ours = g_strdup_printf ("%ju:%ju", (uintmax_t) info.st_dev,
                                           (uintmax_t) info.st_ino);
  g_autofree char *theirs = NULL;
  gboolean shared;

  /* The file chooser's portal shows each app a file system of its own. */
  if (statfs (part, &system) == 0 && system.f_type == FUSE_SUPER_MAGIC)
    return TRUE;

  theirs = ask_host ("stat -L -c %d:%i -- \"$1\" || echo", part);
  G_LOCK (confirmed);
  if (confirmed == NULL)
    confirmed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (g_strcmp0 (ours, theirs) == 0)
    g_hash_table_add (confirmed, g_strdup (folder));
  shared = g_hash_table_contains (confirmed, folder);
  G_UNLOCK (confirmed);

  /* Without the host's word: what is on a disk lasts. */
  return shared || (theirs == NULL && system.f_type != TMPFS_MAGIC);
}

static gboolean
can_be_shared (const char *folder)
{
  g_autofree char *with_slash = g_strconcat (folder, "/", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (reserved_folders); i++)
    if (g_str_has_prefix (with_slash, reserved_folders[i]))
      return FALSE;
  return strlen (folder) > 1;
}

static char *
dup_sharing_option (const char *name)
{
  g_autoptr (GString) value = g_string_new (name);
  g_autofree char *quoted = NULL;

  g_string_replace (value, "\\", "\\\\", 0);
  g_string_replace (value, ":", "\\:", 0);
  quoted = g_shell_quote (value->str);
  return g_strdup_printf ("--filesystem=%s:create", quoted);
}

gboolean
stk_sandbox_check_folder (const char *folder, GError **error)
{
  g_autofree char *absolute = NULL;
  g_autofree char *name = NULL;
  g_autofree char *option = NULL;

  g_return_val_if_fail (folder != NULL, FALSE);

  absolute = g_canonicalize_filename (folder, NULL);
  if (!stk_in_flatpak () || is_shared (absolute))
    return TRUE;

  name = g_filename_display_name (absolute);
  option = dup_sharing_option (name);
  if (can_be_shared (absolute))
    g_set_error (
        error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
        /* Translators: a folder, an option, then the app's id. */
        _ ("“%s” is not shared with Stakeout’s sandbox, so files written there would be "
           "lost. Choose another folder, or share this one: flatpak override --user %s %s"),
        name, option, STK_APP_ID);
  else
    g_set_error (
        error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
        _ ("“%s” cannot be shared with Stakeout’s sandbox, so files written there would be "
           "lost. Choose another folder."),
        name);
  return FALSE;
}

/* From "SIZE LINKS MODIFIED CHANGED". Both times have nine decimals. */
static gboolean
parse_stat (const char *line, struct stat *about)
{
  g_auto (GStrv) words = g_strsplit_set (line, " .", -1);
  gint64 numbers[6];

  if (g_strv_length (words) != G_N_ELEMENTS (numbers))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    numbers[i] = g_ascii_strtoll (words[i], NULL, 10);
  *about = (struct stat){
    .st_mode = S_IFREG,
    .st_size = numbers[0],
    .st_nlink = numbers[1],
    .st_mtim = { numbers[2], numbers[3] },
    .st_ctim = { numbers[4], numbers[5] },
  };
  return TRUE;
}

GBytes *
stk_sandbox_read_from_host (const char *path, gsize max_size, struct stat *about)
{
  g_autofree char *script = g_strdup_printf (
      "test -f \"$1\" && { LC_ALL=C stat -L -c '%%s %%h %%.9Y %%.9Z' -- \"$1\" && head -c %zu; } <\"$1\"",
      max_size);
  g_autoptr (GBytes) output = NULL;
  g_autofree char *line = NULL;
  const char *text, *end;
  gsize size, skipped;

  g_return_val_if_fail (path != NULL && about != NULL, NULL);

  output = stk_in_flatpak () ? run_on_host (script, path) : NULL;
  if (output == NULL)
    return NULL;
  text = g_bytes_get_data (output, &size);
  end = memchr (text, '\n', size);
  line = end != NULL ? g_strndup (text, end - text) : NULL;
  if (line == NULL || !parse_stat (line, about))
    return NULL;
  skipped = end + 1 - text;
  return g_bytes_new_from_bytes (output, skipped, size - skipped);
}

#include "config.h"

#include "analysis/source/source-file.h"

#include "analysis/source/source-doubt.h"
#include "base/paths.h"
#include "base/text.h"
#include "host/transport/sandbox.h"

#include <glib/gi18n.h>

#define MAX_SIZE (8 << 20)

static void
add_folder (GPtrArray *folders, char *folder)
{
  if (folder != NULL && !g_ptr_array_find_with_equal_func (folders, folder, g_str_equal, NULL))
    g_ptr_array_add (folders, folder);
  else
    g_free (folder);
}

static char *
dup_script_folder (const StkProcess *info)
{
  for (guint i = 0; info->command != NULL && info->command[i] != NULL; i++)
    if (g_str_has_suffix (info->command[i], ".py") && info->cwd != NULL
        && g_path_is_absolute (info->cwd))
      {
        g_autofree char *script = g_canonicalize_filename (info->command[i], info->cwd);

        return g_path_get_dirname (script);
      }
  return NULL;
}

typedef struct
{
  struct stat about;
  GBytes *from_host; /* a Flatpak's sandbox hides most files, and has a /usr of its own */
} Found;

static gboolean
find_at (const char *path, Found *found)
{
  found->from_host = stk_sandbox_read_from_host (path, MAX_SIZE, &found->about);
  return found->from_host != NULL
         || (stat (path, &found->about) == 0 && S_ISREG (found->about.st_mode));
}

static char *
locate (const StkReport *report, const char *name, Found *found)
{
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  GFile *origin = stk_report_get_origin (report);

  if (g_path_is_absolute (name))
    return find_at (name, found) ? g_strdup (name) : NULL;
  for (guint32 i = 0; i < report->capture->processes->len; i++)
    {
      const StkProcess *info = stk_capture_process (report->capture, i)->info;

      add_folder (folders, g_strdup (info->cwd));
      add_folder (folders, dup_script_folder (info));
    }
  if (origin != NULL && g_file_is_native (origin))
    add_folder (folders, g_path_get_dirname (g_file_peek_path (origin)));
  for (guint i = 0; i < folders->len; i++)
    {
      g_autofree char *path = g_build_filename (g_ptr_array_index (folders, i), name, NULL);

      if (find_at (path, found))
        return g_steal_pointer (&path);
    }
  return NULL;
}

StkSourceFile *
stk_source_file_load (const StkReport *report, const StkQuery *query, const char *name,
                      GError **error)
{
  Found found = { 0 };
  g_autofree char *path = locate (report, name, &found);
  g_autoptr (GBytes) from_host = found.from_host;
  gboolean is_flatpaks = from_host == NULL && stk_in_flatpak () && g_str_has_prefix (name, "/usr/");
  g_autofree char *shown = stk_text_printable (name);
  g_autofree char *bytes = NULL;
  gsize length;

  if (path == NULL)
    {
      g_set_error (
          error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
          _ ("“%s” was not found. It may be on the machine or in the container where the program ran, or in a folder that Stakeout may not read."),
          shown);
      return NULL;
    }
  if (found.about.st_size > MAX_SIZE)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                   _ ("“%s” is too large to show here. Open it in an editor."), shown);
      return NULL;
    }
  if (from_host != NULL)
    bytes = g_bytes_unref_to_data (g_steal_pointer (&from_host), &length);
  else if (!g_file_get_contents (path, &bytes, &length, error))
    return NULL;

  StkSourceFile file = { g_steal_pointer (&path),
                         g_utf8_make_valid (length > 0 ? bytes : "", length),
                         stk_source_find_doubt (report, query, name, &found.about) };

  if (is_flatpaks)
    file.doubt = _ ("This is the Flatpak’s own copy, so it may not be the file that ran.");

  return g_memdup2 (&file, sizeof file);
}

void
stk_source_file_free (StkSourceFile *self)
{
  g_return_if_fail (self != NULL);

  g_free (self->path);
  g_free (self->text);
  g_free (self);
}

#include "config.h"

#include "store/scratch.h"

#include "store/error.h"

#include <errno.h>
#include <ftw.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define MAX_OPEN_FOLDERS 16

/* A folder this old was left by a Stakeout that was killed. */
#define STALE_SECONDS (3 * 24 * 3600)

static int
remove_cb (const char *path, const struct stat *status, int type, struct FTW *place)
{
  g_remove (path);
  return 0;
}

static void
remove_folder (gpointer path)
{
  nftw (path, remove_cb, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  g_free (path);
}

static void
remove_stale (const char *parent)
{
  g_autoptr (GDir) dir = g_dir_open (parent, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (parent, name, NULL);
      GStatBuf status;

      if (g_lstat (path, &status) == 0
          && g_get_real_time () / G_USEC_PER_SEC - status.st_mtime > STALE_SECONDS)
        remove_folder (g_steal_pointer (&path));
    }
}

/* Unlike /tmp, the cache is on a disk, and has the same path inside a Flatpak and outside. */
GFile *
stk_scratch_folder_new (GError **error)
{
  g_autofree char *parent = g_build_filename (g_get_user_cache_dir (), "stakeout", "fetched", NULL);
  g_autofree char *path = g_build_filename (parent, "XXXXXX", NULL);
  GFile *folder;

  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  remove_stale (parent);
  if (g_mkdir_with_parents (parent, 0700) != 0 || g_mkdtemp (path) == NULL)
    {
      g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_DESTINATION,
                   _ ("The folder “%s” cannot be made: %s. Set XDG_CACHE_HOME to another place."),
                   parent, g_strerror (errno));
      return NULL;
    }
  folder = g_file_new_for_path (path);
  g_object_set_data_full (G_OBJECT (folder), "stk-removal", g_steal_pointer (&path), remove_folder);
  return folder;
}

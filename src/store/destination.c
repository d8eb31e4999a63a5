#include "store/destination.h"

#include "host/transport/sandbox.h"
#include "store/error.h"
#include "store/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Less than a short recording takes, so that one which would fit is not refused. */
#define MIN_BYTES_PER_PROCESS (48 << 10)

#define MAX_OPEN_FOLDERS 4

static const char unfinished_text[] = "Stakeout has not finished writing this report.\n";

static void
set_error (GError **error, const char *parent, int error_number)
{
  g_autofree char *absolute = g_canonicalize_filename (parent, NULL);
  g_autofree char *name = g_filename_display_name (absolute);

  if (error_number == ENOSPC || error_number == EDQUOT)
    g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_DESTINATION,
                 _ ("There is no room for a report in “%s”. Free some space, or choose another "
                    "folder."),
                 name);
  else
    g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_DESTINATION,
                 /* Translators: a folder, and a reason such as "Permission denied" */
                 _ ("A report cannot be written to “%s”: %s. Choose another folder."), name,
                 g_strerror (error_number));
}

static gboolean
check_sandbox (const char *parent, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (stk_sandbox_check_folder (parent, &cause))
    return TRUE;
  g_set_error_literal (error, STK_REPORT_ERROR, STK_REPORT_ERROR_DESTINATION, cause->message);
  return FALSE;
}

void
stk_destination_fail (StkDestination *self, int error_number)
{
  g_return_if_fail (self != NULL);

  g_atomic_int_compare_and_exchange (&self->error_number, 0, error_number);
}

gboolean
stk_destination_has_failed (StkDestination *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return g_atomic_int_get (&self->error_number) != 0;
}

static int
write_file (const char *path, int flags, const char *data, gsize size)
{
  int fd = open (path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0600);
  int error_number = fd < 0 ? errno : 0;

  while (error_number == 0 && size > 0)
    {
      gssize n_written = TEMP_FAILURE_RETRY (write (fd, data, size));

      if (n_written < 0)
        error_number = errno;
      data += MAX (n_written, 0);
      size -= MAX (n_written, 0);
    }
  if (fd >= 0 && close (fd) != 0 && error_number == 0)
    error_number = errno;
  return error_number;
}

/* Not g_mkdir_with_parents(), which would bring back a report folder that was removed meanwhile. */
static void
make_subfolders (const char *root, const char *path)
{
  for (const char *slash = strchr (path, '/'); slash != NULL; slash = strchr (slash + 1, '/'))
    {
      g_autofree char *folder = g_strdup_printf ("%s/%.*s", root, (int) (slash - path), path);

      mkdir (folder, 0700);
    }
}

void
stk_destination_put (StkDestination *self, const char *path, gconstpointer data, gsize size)
{
  g_autofree char *whole = NULL;
  g_autofree char *hidden = NULL;
  int error_number;

  g_return_if_fail (self != NULL && path != NULL);

  if (stk_destination_has_failed (self))
    return;
  whole = g_build_filename (self->path, path, NULL);
  hidden = g_strdup_printf ("%s/.writing-%d", self->path, gettid ());
  make_subfolders (self->path, path);
  error_number = write_file (hidden, O_TRUNC, data, size);
  if (error_number == 0 && rename (hidden, whole) != 0)
    error_number = errno;
  if (error_number != 0)
    unlink (hidden);
  stk_destination_fail (self, error_number);
}

gboolean
stk_destination_move (StkDestination *self, const char *path, const char *new_path)
{
  g_autofree char *from = NULL;
  g_autofree char *to = NULL;

  g_return_val_if_fail (self != NULL && path != NULL && new_path != NULL, FALSE);

  if (stk_destination_has_failed (self))
    return FALSE;
  from = g_build_filename (self->path, path, NULL);
  to = g_build_filename (self->path, new_path, NULL);
  make_subfolders (self->path, new_path);
  if (rename (from, to) == 0)
    return TRUE;
  stk_destination_fail (self, errno);
  return FALSE;
}

void
stk_destination_append (StkDestination *self, const char *path, gconstpointer data, gsize size)
{
  g_autofree char *whole = NULL;

  g_return_if_fail (self != NULL && path != NULL);

  if (stk_destination_has_failed (self))
    return;
  whole = g_build_filename (self->path, path, NULL);
  make_subfolders (self->path, path);
  stk_destination_fail (self, write_file (whole, O_APPEND, data, size));
}

void
stk_destination_begin (StkDestination *self, const char *parent, const char *name, gint64 timestamp)
{
  g_return_if_fail (self != NULL && parent != NULL);

  g_autofree char *absolute = g_canonicalize_filename (parent, NULL);

  *self = (StkDestination){ 0 };
  if (!check_sandbox (absolute, &self->refusal))
    self->error_number = EACCES;
  else if (g_mkdir_with_parents (absolute, 0777) != 0)
    self->error_number = errno;
  for (guint attempt = 1; self->path == NULL && self->error_number == 0; attempt++)
    {
      g_autofree char *folder = stk_layout_folder_name (name, timestamp, attempt);
      g_autofree char *path = g_build_filename (absolute, folder, NULL);

      if (mkdir (path, 0700) == 0)
        self->path = g_steal_pointer (&path);
      else if (errno != EEXIST)
        self->error_number = errno;
    }
  stk_destination_put (self, STK_UNFINISHED_FILE, unfinished_text, strlen (unfinished_text));
}

static int
remove_entry (const char *path, const struct stat *info, int type, struct FTW *place)
{
  /* The marker goes last, so that a folder which is half removed does not pass for whole. */
  if (place->level == 0)
    {
      g_autofree char *marker = g_build_filename (path, STK_UNFINISHED_FILE, NULL);

      unlink (marker);
    }
  if (!g_str_equal (path + place->base, STK_UNFINISHED_FILE))
    remove (path);
  return 0;
}

void
stk_destination_discard (StkDestination *self)
{
  g_return_if_fail (self != NULL);

  if (self->path != NULL)
    nftw (self->path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  g_clear_pointer (&self->path, g_free);
  g_clear_error (&self->refusal);
}

char *
stk_destination_commit (StkDestination *self, const char *parent, GError **error)
{
  g_autofree char *marker = NULL;

  g_return_val_if_fail (self != NULL && parent != NULL, NULL);

  if (self->error_number == 0)
    {
      marker = g_build_filename (self->path, STK_UNFINISHED_FILE, NULL);
      if (unlink (marker) == 0)
        return g_steal_pointer (&self->path);
      self->error_number = errno;
    }
  if (self->refusal != NULL)
    g_propagate_error (error, g_steal_pointer (&self->refusal));
  else
    set_error (error, parent, self->error_number);
  if (self->is_only_copy)
    g_clear_pointer (&self->path, g_free);
  stk_destination_discard (self);
  return NULL;
}

gboolean
stk_destination_check (const char *parent, guint n_processes, GError **error)
{
  g_return_val_if_fail (parent != NULL, FALSE);

  g_autofree char *trial = g_build_filename (parent, ".stakeout-XXXXXX", NULL);
  guint64 needed = (guint64) MAX (n_processes, 1) * MIN_BYTES_PER_PROCESS;
  struct statvfs space;

  if (!check_sandbox (parent, error))
    return FALSE;
  /* Only trying tells: network file systems and sandboxes overrule the mode bits. */
  if (g_mkdir_with_parents (parent, 0777) != 0 || g_mkdtemp (trial) == NULL || rmdir (trial) != 0)
    {
      set_error (error, parent, errno);
      return FALSE;
    }
  if (statvfs (parent, &space) == 0 && space.f_blocks > 0
      && (geteuid () == 0 ? space.f_bfree : space.f_bavail) * (guint64) space.f_frsize < needed)
    {
      set_error (error, parent, ENOSPC);
      return FALSE;
    }
  return TRUE;
}

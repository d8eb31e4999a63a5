#include "store/scan.h"

#include "store/files.h"

#include <glib/gi18n.h>

typedef struct
{
  GFile *root;
  GPtrArray *found;  /* StkProcessFiles */
  GHashTable *by_id; /* "subfolder/pid" -> StkProcessFiles */
  StkProblems *problems;
  GCancellable *cancellable;
} Scan;

static void
free_files (gpointer data)
{
  StkProcessFiles *files = data;

  g_free (files->host);
  for (guint i = 0; i < STK_N_PARTS; i++)
    g_free (files->paths[i]);
  g_free (files);
}

static void
add_file (Scan *scan, const char *subfolder, int pid, StkPart part, const char *path)
{
  g_autofree char *id = g_strdup_printf ("%s/%d", subfolder != NULL ? subfolder : "", pid);
  StkProcessFiles *files = g_hash_table_lookup (scan->by_id, id);

  if (files == NULL)
    {
      files = g_new0 (StkProcessFiles, 1);
      files->host = subfolder != NULL ? stk_layout_dup_host (subfolder) : NULL;
      files->pid = pid;
      g_ptr_array_add (scan->found, files);
      g_hash_table_insert (scan->by_id, g_steal_pointer (&id), files);
    }
  if (files->paths[part] == NULL)
    files->paths[part] = g_strdup (path);
}

static void
leave_out (Scan *scan, GFileInfo *info, const char *path)
{
  g_autoptr (GFile) file = g_file_resolve_relative_path (scan->root, path);
  gboolean is_loss = stk_files_may_hold_samples (file, info, scan->cancellable);

  if (is_loss || g_file_info_get_name (info)[0] != '.')
    (is_loss ? stk_problems_leave_out : stk_problems_warn) (
        scan->problems, _ ("“%s” is not named like a file of a report, so it was left out."), path);
}

static void
scan_files (Scan *scan, const char *top, const char *subfolder)
{
  g_autofree char *relative = g_build_filename (top, subfolder, NULL);
  g_autoptr (GFile) folder = g_file_resolve_relative_path (scan->root, relative);
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) infos = stk_files_list (scan->root, folder, scan->cancellable, &error);

  if (infos == NULL)
    stk_problems_take_error (scan->problems, &error);
  for (guint i = 0; infos != NULL && i < infos->len; i++)
    {
      GFileInfo *info = g_ptr_array_index (infos, i);
      const char *name = g_file_info_get_name (info);
      g_autofree char *path = g_build_filename (relative, name, NULL);
      StkPart part;
      int pid;

      if (name[0] == '.')
        {
          leave_out (scan, info, path);
          continue;
        }
      if (g_file_info_get_file_type (info) == G_FILE_TYPE_DIRECTORY && subfolder == NULL)
        scan_files (scan, top, name);
      else if (!stk_files_check_regular (info, path, &error))
        stk_problems_take_error (scan->problems, &error);
      else if (stk_layout_parse (top, name, &part, &pid))
        add_file (scan, subfolder, pid, part, path);
      else if (!g_str_equal (path, STK_RECORDING_FILE))
        leave_out (scan, info, path);
    }
}

GPtrArray *
stk_scan_folder (GFile *folder, StkProblems *problems, GCancellable *cancellable)
{
  g_return_val_if_fail (G_IS_FILE (folder) && problems != NULL, NULL);

  static const char *const tops[] = { "facts", "raw", "dump", "probe" };
  g_autoptr (GHashTable) by_id = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Scan scan = { folder, g_ptr_array_new_with_free_func (free_files), by_id, problems, cancellable };

  for (guint i = 0; i < G_N_ELEMENTS (tops); i++)
    {
      g_autoptr (GFile) top = g_file_get_child (folder, tops[i]);
      g_autoptr (GError) error = NULL;
      g_autoptr (GFileInfo) info = g_file_query_info (
          top, "standard::type", G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, cancellable, NULL);

      if (info != NULL && g_file_info_get_file_type (info) == G_FILE_TYPE_DIRECTORY)
        scan_files (&scan, tops[i], NULL);
      else if (info != NULL && !stk_files_check_regular (info, tops[i], &error))
        stk_problems_take_error (problems, &error);
    }
  return scan.found;
}

gboolean
stk_is_report_folder (GFile *folder, GCancellable *cancellable)
{
  g_return_val_if_fail (G_IS_FILE (folder), FALSE);

  g_autoptr (GFile) recording = g_file_resolve_relative_path (folder, STK_RECORDING_FILE);
  g_auto (StkProblems) ignored = { 0 };
  g_autoptr (GPtrArray) found = NULL;

  if (g_file_query_file_type (recording, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, cancellable)
      != G_FILE_TYPE_UNKNOWN)
    return TRUE;
  found = stk_scan_folder (folder, &ignored, cancellable);
  return found->len > 0;
}

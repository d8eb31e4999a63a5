#include "store/files.h"

#include "formats/read.h"
#include "store/error.h"

#include <glib/gi18n.h>
#include <stdlib.h>
#include <string.h>

#define ATTRIBUTES "standard::name,standard::type,standard::size"

/* For files that are read whole: facts, dumps, traces and pictures. */
#define MAX_FILE_BYTES (256 << 20)

/* A search for samples gives up after so many files. */
#define MAX_SEARCHED 1000

static gboolean
leads_below (GFile *root, GFile *file)
{
  g_autofree char *real_root = NULL;
  g_autofree char *real_file = NULL;
  g_autofree char *prefix = NULL;

  if (!g_file_is_native (root))
    return FALSE;
  real_root = realpath (g_file_peek_path (root), NULL);
  real_file = realpath (g_file_peek_path (file), NULL);
  if (real_root == NULL || real_file == NULL)
    return FALSE;
  prefix = g_build_filename (real_root, "/", NULL);
  return g_str_has_prefix (real_file, prefix);
}

static void
resolve_link (GFile *root, GFile *file, GFileInfo *info)
{
  g_autoptr (GFileInfo) target = NULL;

  if (g_file_info_get_file_type (info) != G_FILE_TYPE_SYMBOLIC_LINK || !leads_below (root, file))
    return;
  target = g_file_query_info (file, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, NULL, NULL);
  if (target != NULL && g_file_info_get_file_type (target) == G_FILE_TYPE_REGULAR)
    g_file_info_copy_into (target, info);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strverscmp (g_file_info_get_name (*(GFileInfo **) a),
                     g_file_info_get_name (*(GFileInfo **) b));
}

GPtrArray *
stk_files_list (GFile *root, GFile *folder, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (folder), NULL);

  g_autoptr (GPtrArray) infos = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GFileEnumerator) children = g_file_enumerate_children (
      folder, ATTRIBUTES, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, cancellable, error);

  while (children != NULL)
    {
      GFileInfo *info;
      GFile *child;

      if (!g_file_enumerator_iterate (children, &info, &child, cancellable, error))
        break;
      if (info == NULL)
        {
          g_ptr_array_sort (infos, compare_names);
          return g_steal_pointer (&infos);
        }
      resolve_link (root, child, info);
      g_ptr_array_add (infos, g_object_ref (info));
    }
  return NULL;
}

gboolean
stk_files_is_archive (const char *name)
{
  g_return_val_if_fail (name != NULL, FALSE);

  return g_regex_match_simple ("\\.(zip|7z|tar|tgz|tar\\.gz|bz2|xz|zst|lz4)$", name,
                               G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static gboolean
may_hold_samples (GFile *file, GFileInfo *info, guint *n_searched, GCancellable *cancellable)
{
  static const char *const repositories[] = { ".git", ".hg", ".svn", NULL };
  GFileType type = g_file_info_get_file_type (info);
  g_autoptr (GPtrArray) infos = NULL;

  if (++*n_searched > MAX_SEARCHED)
    return TRUE;
  if (type == G_FILE_TYPE_REGULAR)
    return stk_files_is_archive (g_file_info_get_name (info))
           || stk_file_may_be_profile (file, cancellable);
  if (type != G_FILE_TYPE_DIRECTORY || g_strv_contains (repositories, g_file_info_get_name (info)))
    return FALSE;

  infos = stk_files_list (file, file, cancellable, NULL);
  for (guint i = 0; infos != NULL && i < infos->len; i++)
    {
      g_autoptr (GFile) child = g_file_get_child (file, g_file_info_get_name (infos->pdata[i]));

      if (may_hold_samples (child, infos->pdata[i], n_searched, cancellable))
        return TRUE;
    }
  return infos == NULL;
}

gboolean
stk_files_may_hold_samples (GFile *file, GFileInfo *info, GCancellable *cancellable)
{
  guint n_searched = 0;

  g_return_val_if_fail (G_IS_FILE (file) && G_IS_FILE_INFO (info), FALSE);

  return may_hold_samples (file, info, &n_searched, cancellable);
}

gboolean
stk_files_check_regular (GFileInfo *info, const char *name, GError **error)
{
  g_return_val_if_fail (G_IS_FILE_INFO (info) && name != NULL, FALSE);

  GFileType type = g_file_info_get_file_type (info);

  if (type == G_FILE_TYPE_SYMBOLIC_LINK)
    g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_UNREADABLE,
                 _ ("“%s” is a link that does not lead to a file in its folder, so it was not "
                    "followed. Copy what it points to into the folder."),
                 name);
  else if (type != G_FILE_TYPE_REGULAR)
    g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_UNREADABLE,
                 _ ("“%s” is not a regular file, so it was left out."), name);
  return type == G_FILE_TYPE_REGULAR;
}

static GFile *
find_regular (GFile *root, const char *path, goffset *size, GCancellable *cancellable,
              GError **error)
{
  g_autoptr (GFile) file = g_file_resolve_relative_path (root, path);
  g_autoptr (GFileInfo) info = g_file_query_info (
      file, ATTRIBUTES, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, cancellable, error);

  if (info == NULL)
    return NULL;
  /* A folder on the way may be the link. */
  if (g_file_is_native (root) && !leads_below (root, file))
    g_file_info_set_file_type (info, G_FILE_TYPE_SYMBOLIC_LINK);
  resolve_link (root, file, info);
  if (!stk_files_check_regular (info, path, error))
    return NULL;
  *size = g_file_info_get_size (info);
  return g_steal_pointer (&file);
}

GBytes *
stk_files_load (GFile *root, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFile) file = NULL;
  goffset size;

  g_return_val_if_fail (G_IS_FILE (root) && path != NULL, NULL);

  file = find_regular (root, path, &size, cancellable, error);
  if (file == NULL)
    return NULL;
  if (size > MAX_FILE_BYTES)
    {
      g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_UNREADABLE,
                   _ ("“%s” is larger than the %d MB that such a file may have."), path,
                   MAX_FILE_BYTES >> 20);
      return NULL;
    }
  return g_file_load_bytes (file, cancellable, NULL, error);
}

GBytes *
stk_files_load_start (GFile *root, const char *path, gboolean *has_more, GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (GFile) file = NULL;
  g_autoptr (GFileInputStream) stream = NULL;
  g_autofree char *data = NULL;
  goffset size = 0;
  gsize length;

  g_return_val_if_fail (G_IS_FILE (root) && path != NULL && has_more != NULL, NULL);

  file = find_regular (root, path, &size, cancellable, error);
  *has_more = size > MAX_FILE_BYTES;
  if (file == NULL || (stream = g_file_read (file, cancellable, error)) == NULL)
    return NULL;
  length = MIN (size, MAX_FILE_BYTES);
  data = g_malloc (length + 1);
  if (!g_input_stream_read_all (G_INPUT_STREAM (stream), data, length, &length, cancellable, error))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&data), length);
}

JsonNode *
stk_files_load_object (GFile *root, const char *path)
{
  g_return_val_if_fail (G_IS_FILE (root) && path != NULL, NULL);

  g_autoptr (GBytes) bytes = stk_files_load (root, path, NULL, NULL);
  g_autoptr (GError) error = NULL;

  return bytes != NULL ? stk_json_parse_object (bytes, path, &error) : NULL;
}

static void
unref_file (gpointer file)
{
  if (file != NULL)
    g_object_unref (file);
}

GPtrArray *
stk_files_new (void)
{
  return g_ptr_array_new_with_free_func (unref_file);
}

GPtrArray *
stk_files_for_arguments (const char *const *arguments)
{
  g_return_val_if_fail (arguments != NULL, NULL);

  GPtrArray *files = stk_files_new ();

  for (; *arguments != NULL; arguments++)
    if (g_str_equal (*arguments, "-"))
      g_ptr_array_add (files, NULL);
    else if (g_file_test (*arguments, G_FILE_TEST_EXISTS)) /* "run:1.json" is no URI */
      g_ptr_array_add (files, g_file_new_for_path (*arguments));
    else
      g_ptr_array_add (files, g_file_new_for_commandline_arg (*arguments));
  return files;
}

gboolean
stk_files_is_svg (GBytes *bytes)
{
  g_return_val_if_fail (bytes != NULL, FALSE);

  return g_bytes_get_size (bytes) > 0 && *(const char *) g_bytes_get_data (bytes, NULL) == '<';
}

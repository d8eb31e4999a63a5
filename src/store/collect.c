#include "store/error.h"
#include "store/files.h"
#include "store/inputs.h"
#include "store/scan.h"

#include <glib/gi18n.h>

/* A home folder that was opened by mistake is refused at once. */
#define MAX_FILES 20000
#define MAX_FOLDER_DEPTH 8

typedef struct
{
  StkOpenContext *context;
  GPtrArray *inputs;
} Search;

static void
free_input (gpointer data)
{
  StkInput *input = data;

  g_clear_object (&input->file);
  g_clear_pointer (&input->capture, stk_capture_unref);
  g_free (input->name);
  g_free (input);
}

static void
add_input (Search *search, GFile *file, gboolean is_report, gboolean was_named)
{
  StkInput input = { .is_report = is_report, .was_named = was_named };

  g_set_object (&input.file, file);
  g_ptr_array_add (search->inputs, g_memdup2 (&input, sizeof input));
}

/* samply's symbols are read with their profile. In a copy of raw/, a picture lies beside the record
 * that it was drawn from. */
static gboolean
belongs_to_neighbour (Search *search, GFile *folder, const char *name)
{
  g_autofree char *path = NULL;
  g_autofree char *record_name = NULL;
  g_autoptr (GFile) record = NULL;
  StkPart part;
  int pid;

  if (!stk_layout_parse ("raw", name, &part, &pid) || part != STK_PART_SVG)
    return g_str_has_suffix (name, ".syms.json");
  path = stk_layout_path (STK_PART_RECORD, NULL, pid);
  record_name = g_path_get_basename (path);
  record = g_file_get_child (folder, record_name);
  return g_file_query_exists (record, search->context->cancellable);
}

/* Editors and rsync keep copies under hidden names, which would count twice. */
static void
pass_over_hidden (StkOpenContext *context, GFile *file, GFileInfo *info, const char *path)
{
  if (stk_files_may_hold_samples (file, info, context->cancellable))
    stk_problems_leave_out (
        &context->problems,
        _ ("“%s” is hidden, so it was left out. To include it, open it by name."), path);
}

static void
search_folder (Search *search, GFile *root, GFile *folder, guint depth)
{
  StkOpenContext *context = search->context;
  g_autoptr (GPtrArray) infos = NULL;
  g_autoptr (GError) error = NULL;

  if (stk_is_report_folder (folder, context->cancellable))
    {
      add_input (search, folder, TRUE, depth == 0);
      return;
    }
  infos = stk_files_list (root, folder, context->cancellable, &error);
  if (infos == NULL)
    stk_problems_take_error (&context->problems, &error);
  for (guint i = 0; infos != NULL && i < infos->len && search->inputs->len <= MAX_FILES; i++)
    {
      GFileInfo *info = g_ptr_array_index (infos, i);
      g_autoptr (GFile) child = g_file_get_child (folder, g_file_info_get_name (info));
      g_autofree char *path = g_file_get_relative_path (root, child);
      gboolean is_folder = g_file_info_get_file_type (info) == G_FILE_TYPE_DIRECTORY;

      if (g_file_info_get_name (info)[0] == '.')
        pass_over_hidden (context, child, info, path);
      else if (is_folder && depth < MAX_FOLDER_DEPTH)
        search_folder (search, root, child, depth + 1);
      else if (is_folder)
        stk_problems_leave_out (
            &context->problems,
            _ ("The folder “%s” lies too deep to be searched. Open it by itself."), path);
      else if (!stk_files_check_regular (info, path, &error))
        stk_problems_take_error (&context->problems, &error);
      else if (!belongs_to_neighbour (search, folder, g_file_info_get_name (info)))
        add_input (search, child, FALSE, FALSE);
    }
}

static void
refuse_crowded_folder (Search *search, GFile *folder, guint n_inputs_before)
{
  g_autofree char *name = g_file_get_parse_name (folder);
  g_autoptr (GError) error = g_error_new (
      STK_REPORT_ERROR, STK_REPORT_ERROR_UNREADABLE,
      _ ("“%s” holds more than %d files. Open a folder that holds only the profiles."), name,
      MAX_FILES);

  g_ptr_array_set_size (search->inputs, n_inputs_before);
  stk_problems_take_error (&search->context->problems, &error);
}

static void
add_named (Search *search, GFile *file)
{
  GCancellable *cancellable = search->context->cancellable;
  g_autofree char *name = g_file_get_basename (file);
  g_autoptr (GFile) parent = g_file_get_parent (file);
  guint n_before = search->inputs->len;

  if (g_file_query_file_type (file, G_FILE_QUERY_INFO_NONE, cancellable) == G_FILE_TYPE_DIRECTORY)
    {
      search_folder (search, file, file, 0);
      if (search->inputs->len > MAX_FILES)
        refuse_crowded_folder (search, file, n_before);
    }
  else if ((g_strcmp0 (name, "report.json") == 0 || g_strcmp0 (name, "report.md") == 0)
           && parent != NULL && stk_is_report_folder (parent, cancellable))
    add_input (search, parent, TRUE, TRUE);
  else
    add_input (search, file, FALSE, TRUE);
}

static GFile *
find_common_folder (GPtrArray *inputs)
{
  GFile *common = NULL;
  gboolean is_first = TRUE;

  for (guint i = 0; i < inputs->len; i++)
    {
      GFile *file = ((StkInput *) g_ptr_array_index (inputs, i))->file;

      if (file != NULL && is_first)
        common = g_file_get_parent (file);
      is_first = is_first && file == NULL;
      while (file != NULL && common != NULL && !g_file_has_prefix (file, common))
        {
          g_autoptr (GFile) below = common;

          common = g_file_get_parent (below);
        }
    }
  return common;
}

static void
name_inputs (GPtrArray *inputs)
{
  g_autoptr (GFile) common = find_common_folder (inputs);

  for (guint i = 0; i < inputs->len; i++)
    {
      StkInput *input = g_ptr_array_index (inputs, i);
      g_autofree char *name = input->file == NULL ? g_strdup ("stdin")
                              : common != NULL    ? g_file_get_relative_path (common, input->file)
                                                  : g_file_get_basename (input->file);

      input->name = g_filename_display_name (name != NULL ? name : "");
    }
}

GPtrArray *
stk_inputs_collect (StkOpenContext *context, GFile *const *files, guint n_files)
{
  g_return_val_if_fail (context != NULL && (files != NULL || n_files == 0), NULL);

  Search search = { context, g_ptr_array_new_with_free_func (free_input) };

  for (guint i = 0; i < n_files; i++)
    if (files[i] != NULL)
      add_named (&search, files[i]);
    else
      add_input (&search, NULL, FALSE, TRUE);
  name_inputs (search.inputs);
  return search.inputs;
}

gboolean
stk_input_is_bystander (const StkInput *input, const GError *error)
{
  g_return_val_if_fail (input != NULL, FALSE);

  return !input->was_named && !input->is_report
         && (g_error_matches (error, STK_FORMAT_ERROR, STK_FORMAT_ERROR_NOT_A_PROFILE)
             || g_error_matches (error, STK_FORMAT_ERROR, STK_FORMAT_ERROR_EMPTY)
             || g_error_matches (error, STK_REPORT_ERROR, STK_REPORT_ERROR_EMPTY));
}

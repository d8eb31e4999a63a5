#include "export/function-groups.h"

#include "base/json.h"
#include "base/order.h"

#include <glib/gi18n.h>

static gboolean
is_list_of_names (JsonObject *categories, const char *category)
{
  g_auto (GStrv) names = stk_json_dup_strv (categories, category);

  return names != NULL
         && g_strv_length (names)
                == json_array_get_length (stk_json_get_array (categories, category));
}

JsonNode *
stk_function_groups_load (GFile *file, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), NULL);

  g_autofree char *name = g_file_get_parse_name (file);
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, error);
  g_autoptr (JsonNode) node = bytes != NULL ? stk_json_parse_object (bytes, name, error) : NULL;
  g_autoptr (GList) categories = NULL;

  if (node == NULL)
    return NULL;
  categories = json_object_get_members (json_node_get_object (node));
  for (GList *category = categories; category != NULL; category = category->next)
    if (!is_list_of_names (json_node_get_object (node), category->data))
      {
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                     _ ("In “%s”, the category “%s” is not a list of function names."), name,
                     (char *) category->data);
        return NULL;
      }
  return g_steal_pointer (&node);
}

static int
compare_categories (gconstpointer a, gconstpointer b)
{
  double x = ((const StkFunctionGroupRow *) a)->self, y = ((const StkFunctionGroupRow *) b)->self;

  return stk_compare_numbers (y, x);
}

GArray *
stk_answer_function_groups (const StkProfile *profile, const StkAnalyzeOptions *options)
{
  g_return_val_if_fail (options != NULL, NULL);

  g_autoptr (StkTable) table = stk_table_functions (profile, &options->query);
  g_autoptr (GHashTable) places = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GList) names = json_object_get_members (options->categories);
  GArray *rows = g_array_new (FALSE, TRUE, sizeof (StkFunctionGroupRow));
  StkFunctionGroupRow other = { 0 };

  g_array_append_val (rows, other);
  for (GList *name = names; name != NULL; name = name->next)
    {
      JsonArray *functions = stk_json_get_array (options->categories, name->data);
      StkFunctionGroupRow row = { .name = name->data };

      for (guint i = 0; i < json_array_get_length (functions); i++)
        g_hash_table_insert (places, (gpointer) json_array_get_string_element (functions, i),
                             GUINT_TO_POINTER (rows->len));
      g_array_append_val (rows, row);
    }
  for (guint i = 0; i < table->rows->len; i++)
    {
      const StkRow *row = &g_array_index (table->rows, StkRow, i);
      const StkFunction *function = stk_profile_function (profile, row->function);
      gpointer place = g_hash_table_lookup (places, stk_function_get_label (function));

      if (place == NULL)
        place = g_hash_table_lookup (places, function->name);
      g_array_index (rows, StkFunctionGroupRow, GPOINTER_TO_UINT (place)).self += row->self;
    }
  g_array_sort (rows, compare_categories);
  return rows;
}

GPtrArray *
stk_function_groups_find_unused (JsonObject *categories, const StkProfile *profile)
{
  g_autoptr (GHashTable) present = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GList) lists = json_object_get_values (categories);
  GPtrArray *unused = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  g_return_val_if_fail (profile != NULL, NULL);

  for (guint32 i = 0; i < profile->functions->len; i++)
    {
      const StkFunction *function = stk_profile_function (profile, i);

      g_hash_table_add (present, (gpointer) function->name);
      g_hash_table_add (present, (gpointer) stk_function_get_label (function));
    }
  for (GList *list = lists; list != NULL; list = list->next)
    for (guint i = 0; i < json_array_get_length (json_node_get_array (list->data)); i++)
      {
        const char *name = json_array_get_string_element (json_node_get_array (list->data), i);

        if (!g_hash_table_contains (present, name))
          g_ptr_array_add (unused, (gpointer) name);
      }
  return unused;
}

#include "export/analyze-options.h"

#include "base/order.h"

#include <string.h>

/* A tree gets more lines than a table, since most of them are only callers of the hot functions. */
#define NODES_PER_ROW 4

gboolean
stk_analyze_options_are_specific (const StkAnalyzeOptions *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->list_threads || self->full || self->tree || self->callers != NULL
         || self->call_graph != NULL || self->lines != NULL || self->inclusive != NULL;
}

StkTable *
stk_answer_named (const StkProfile *profile, const StkQuery *query, const char *const *names)
{
  StkTable *table = stk_table_functions (profile, query);
  g_autoptr (GArray) all = table->rows;

  table->rows = g_array_new (FALSE, FALSE, sizeof (StkRow));
  for (; *names != NULL; names++)
    for (guint i = 0; i < all->len; i++)
      {
        const StkRow *row = &g_array_index (all, StkRow, i);

        if (stk_function_is_named (stk_profile_function (profile, row->function), *names))
          g_array_append_val (table->rows, *row);
      }
  return table;
}

static gboolean
path_ends_with (const char *path, const char *end)
{
  gsize length = strlen (path), n_end = strlen (end);

  return g_str_has_suffix (path, end) && (length == n_end || path[length - n_end - 1] == '/');
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  double x = ((const StkRow *) a)->total, y = ((const StkRow *) b)->total;

  return stk_compare_numbers (y, x);
}

void
stk_table_sort_by_total (StkTable *table)
{
  g_return_if_fail (table != NULL);

  g_array_sort (table->rows, compare_totals);
}

guint
stk_table_count_with_self (const StkTable *table, guint n)
{
  guint count = 0;

  g_return_val_if_fail (table != NULL, 0);

  while (count < MIN (n, table->rows->len) && g_array_index (table->rows, StkRow, count).self > 0)
    count++;
  return count;
}

StkTable *
stk_answer_lines (const StkProfile *profile, const StkAnalyzeOptions *options)
{
  g_return_val_if_fail (profile != NULL, NULL);
  g_return_val_if_fail (options != NULL, NULL);

  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  StkTable *table = stk_table_functions (profile, &options->query);

  g_array_set_size (table->rows, 0);
  for (guint32 i = 0; i < profile->functions->len; i++)
    {
      const char *file = stk_profile_function (profile, i)->file;
      g_autoptr (StkTable) lines = NULL;

      if (!path_ends_with (file, options->lines) || !g_hash_table_add (seen, (gpointer) file))
        continue;
      lines = stk_table_lines (profile, &options->query, file);
      g_array_append_vals (table->rows, lines->rows->data, lines->rows->len);
    }
  stk_table_sort_by_total (table);
  return table;
}

static int
compare_nodes (gconstpointer a, gconstpointer b, gpointer data)
{
  const StkTree *tree = data;
  double x = tree->nodes[*(const guint32 *) a].total, y = tree->nodes[*(const guint32 *) b].total;

  return stk_compare_numbers (y, x);
}

GArray *
stk_answer_outline (const StkTree *tree, const StkAnalyzeOptions *options)
{
  g_return_val_if_fail (tree != NULL, NULL);
  g_return_val_if_fail (options != NULL, NULL);

  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree gboolean *kept = g_new0 (gboolean, tree->n_nodes);
  GArray *outline = g_array_new (FALSE, FALSE, sizeof (guint32));

  /* The sort is stable and no node outweighs its parent, so a kept node's parent is kept too. */
  for (guint32 node = 1; node < tree->n_nodes; node++)
    g_array_append_val (pending, node);
  g_array_sort_with_data (pending, compare_nodes, (gpointer) tree);
  for (guint i = 0; i < MIN ((gsize) options->top * NODES_PER_ROW, pending->len); i++)
    kept[g_array_index (pending, guint32, i)] = TRUE;

  g_array_set_size (pending, 0);
  for (guint32 node = STK_ROOT;; g_array_set_size (pending, pending->len - 1))
    {
      g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (guint32));

      for (guint32 i = 0, child = tree->nodes[node].first_child; i < tree->nodes[node].n_children;
           i++, child++)
        if (kept[child])
          g_array_append_val (children, child);
      g_array_sort_with_data (children, compare_nodes, (gpointer) tree);
      for (guint i = children->len; i > 0; i--)
        g_array_append_val (pending, g_array_index (children, guint32, i - 1));
      if (pending->len == 0)
        return outline;
      node = g_array_index (pending, guint32, pending->len - 1);
      g_array_append_val (outline, node);
    }
}

gboolean
stk_profile_holds_regions (const StkProfile *profile)
{
  g_return_val_if_fail (profile != NULL, FALSE);

  return g_strcmp0 (profile->format, "scope-profiler") == 0;
}

const char *
stk_unit_to_string (StkUnit unit)
{
  return unit == STK_UNIT_SECONDS ? "seconds" : "samples";
}

/* The table of whole stacks. */

#include "base/order.h"
#include "model/profile/table.h"

/* Gives each node an id that is the same for stacks that differ only in dropped frames. */
static guint32 *
identify_kept_stacks (const StkProfile *profile, const StkQuery *query)
{
  guint32 *ids = g_new0 (guint32, profile->trie.n_nodes);
  g_auto (StkTrie) kept;

  stk_trie_init (&kept);
  for (guint32 node = 1; node < profile->trie.n_nodes; node++)
    {
      guint32 function = stk_profile_leaf (profile, node).function;

      ids[node] = ids[stk_profile_parent (profile, node)];
      if (stk_query_keeps (query, stk_profile_function (profile, function)))
        ids[node] = stk_trie_child (&kept, ids[node], profile->trie.nodes[node].key);
    }
  return ids;
}

static int
heaviest_first (gconstpointer a, gconstpointer b)
{
  const StkStack *x = a, *y = b;

  return stk_compare_numbers (y->weight, x->weight);
}

GArray *
stk_table_stacks (const StkProfile *profile, const StkQuery *query)
{
  gboolean drops = query != NULL && (query->python_only || query->hide_libraries);
  g_autofree guint32 *ids = drops ? identify_kept_stacks (profile, query) : NULL;
  GArray *selected = stk_query_select_stacks (query, profile);
  StkStack *stacks = (StkStack *) selected->data;
  guint32 n_distinct = 0;
  g_auto (StkTrie) seen;

  stk_trie_init (&seen);
  for (guint i = 0; i < selected->len; i++)
    {
      StkStack stack = stacks[i];
      guint32 place = stk_trie_child (&seen, STK_ROOT, drops ? ids[stack.node] : stack.node) - 1;

      if (place == n_distinct)
        stacks[n_distinct++] = (StkStack){ .node = stack.node };
      stacks[place].weight += stack.weight;
      stacks[place].calls += stack.calls;
    }
  g_array_set_size (selected, n_distinct);
  g_array_sort (selected, heaviest_first);
  return selected;
}

#include "analysis/summary/categories.h"

typedef struct
{
  double of[STK_N_CATEGORIES];
} Weights;

typedef struct
{
  const StkAnalysis *analysis;
  const StkTree *tree;
  const StkQuery *query;
  GHashTable *nodes;      /* StkTreeNode, by parent and frame */
  GArray *path;           /* guint32 nodes of the profile: one stack, innermost first */
  const guint32 *callers; /* may be NULL */
  Weights *weights;       /* for each node of the tree */
} Walk;

StkCategory
stk_categories_of_stack (const StkAnalysis *analysis, guint32 thread, StkStack stack)
{
  const StkActivity *activity;

  g_return_val_if_fail (analysis != NULL, STK_CATEGORY_OWN);
  g_return_val_if_fail (thread < analysis->capture->profile->threads->len, STK_CATEGORY_OWN);

  activity = analysis->activity;
  return stk_stack_class_category (
      stk_activity_classify (activity, &activity->threads[thread], stack));
}

StkCategory
stk_categories_of_caller (const StkAnalysis *analysis, guint32 node)
{
  g_return_val_if_fail (analysis != NULL, STK_CATEGORY_OWN);

  return stk_stack_class_category (analysis->activity->classes[node]);
}

static guint
hash_node (gconstpointer key)
{
  const StkTreeNode *node = key;

  return (node->parent * 31 + node->frame.function) * 31 + node->frame.line;
}

static gboolean
equal_nodes (gconstpointer left, gconstpointer right)
{
  const StkTreeNode *a = left;
  const StkTreeNode *b = right;

  return a->parent == b->parent && a->frame.function == b->frame.function
         && a->frame.line == b->frame.line;
}

/* The child of `parent` for the frame of `source`; `parent` if the query dropped or folded it. */
static guint32
step (const Walk *walk, guint32 parent, guint32 source)
{
  StkTreeNode wanted = { stk_profile_leaf (walk->tree->profile, source), parent };
  const StkTreeNode *child;

  if (!walk->query->by_line)
    wanted.frame.line = 0;
  child = g_hash_table_lookup (walk->nodes, &wanted);
  return child != NULL ? (guint32) (child - walk->tree->nodes) : parent;
}

static void
index_nodes (Walk *walk)
{
  for (guint32 i = STK_ROOT + 1; i < walk->tree->n_nodes; i++)
    g_hash_table_add (walk->nodes, &walk->tree->nodes[i]);
}

static guint
find_path (Walk *walk, guint32 source)
{
  g_array_set_size (walk->path, 0);
  while (source != STK_ROOT)
    {
      g_array_append_val (walk->path, source);
      source = walk->callers != NULL ? walk->callers[source]
                                     : stk_profile_parent (walk->tree->profile, source);
    }
  return walk->path->len;
}

/* The innermost frame that the tree shows counts in the stack's category, and the others as
 * callers. */
static void
add_stack (Walk *walk, guint32 thread, StkStack stack)
{
  gboolean inverted = walk->query->inverted;
  StkCategory of_stack = stk_categories_of_stack (walk->analysis, thread, stack);
  StkCategory category = of_stack;
  guint32 node = STK_ROOT;
  guint depth = find_path (walk, stack.node);

  for (guint i = 0; i < depth; i++)
    {
      guint32 source = g_array_index (walk->path, guint32, inverted ? i : depth - 1 - i);
      guint32 child = step (walk, node, source);

      if (child == node)
        continue;
      walk->weights[node].of[category] += stack.weight;
      category = inverted && node == STK_ROOT ? of_stack
                                              : stk_categories_of_caller (walk->analysis, source);
      node = child;
    }
  walk->weights[node].of[inverted ? category : of_stack] += stack.weight;
}

static void
add_thread (Walk *walk, guint32 thread)
{
  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) stacks = NULL;
  StkQuery query = *walk->query;

  query.threads = g_array_append_val (threads, thread);
  stacks = stk_query_select_stacks (&query, walk->tree->profile);
  for (guint i = 0; i < stacks->len; i++)
    add_stack (walk, thread, g_array_index (stacks, StkStack, i));
}

static GBytes *
choose_heaviest (const Weights *weights, gsize n_weights)
{
  guint8 *categories = g_new0 (guint8, n_weights);

  for (gsize i = 0; i < n_weights; i++)
    for (StkCategory category = 0; category < STK_N_CATEGORIES; category++)
      if (weights[i].of[category] > weights[i].of[categories[i]])
        categories[i] = category;
  return g_bytes_new_take (categories, n_weights);
}

GBytes *
stk_categories_of_nodes (const StkAnalysis *analysis, const StkTree *tree, const StkQuery *query)
{
  g_autoptr (GHashTable) nodes = g_hash_table_new (hash_node, equal_nodes);
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) threads = NULL;
  g_autofree Weights *weights = NULL;
  g_autofree guint32 *callers = NULL;
  Walk walk;

  g_return_val_if_fail (analysis != NULL && tree != NULL && query != NULL, NULL);
  g_return_val_if_fail (tree->profile == analysis->capture->profile, NULL);

  weights = g_new0 (Weights, tree->n_nodes);
  callers = stk_query_find_callers (query, tree->profile);
  walk = (Walk){ analysis, tree, query, nodes, path, callers, weights };
  index_nodes (&walk);
  threads = stk_query_select_threads (query, tree->profile);
  for (guint i = 0; i < threads->len; i++)
    add_thread (&walk, g_array_index (threads, guint32, i));
  return choose_heaviest (weights, tree->n_nodes);
}

GBytes *
stk_categories_of_functions (const StkTree *tree, GBytes *of_nodes)
{
  g_autofree Weights *weights = NULL;

  g_return_val_if_fail (tree != NULL && of_nodes != NULL, NULL);

  weights = g_new0 (Weights, tree->profile->functions->len);
  for (guint32 i = STK_ROOT + 1; i < tree->n_nodes; i++)
    weights[tree->nodes[i].frame.function].of[stk_categories_get (of_nodes, i)] +=
        tree->nodes[i].total;
  return choose_heaviest (weights, tree->profile->functions->len);
}

StkCategory
stk_categories_get (GBytes *categories, guint32 index)
{
  g_return_val_if_fail (categories != NULL && index < g_bytes_get_size (categories),
                        STK_CATEGORY_OWN);

  return ((const guint8 *) g_bytes_get_data (categories, NULL))[index];
}

StkStateWeights *
stk_states_of_nodes (const StkTree *tree, const StkQuery *query)
{
  g_return_val_if_fail (tree != NULL && query != NULL, NULL);

  g_autoptr (GHashTable) nodes = g_hash_table_new (hash_node, equal_nodes);
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) stacks = stk_query_select_stacks (query, tree->profile);
  g_autofree guint32 *callers = stk_query_find_callers (query, tree->profile);
  g_autofree guint32 *ends = g_new0 (guint32, tree->profile->trie.n_nodes);
  StkStateWeights *states = g_new0 (StkStateWeights, tree->n_nodes);
  Walk walk = { NULL, tree, query, nodes, path, callers };

  index_nodes (&walk);
  for (guint i = 0; i < stacks->len; i++)
    {
      StkStack stack = g_array_index (stacks, StkStack, i);
      guint32 *end = &ends[stack.node];
      guint depth = *end == STK_ROOT ? find_path (&walk, stack.node) : 0;

      for (guint j = 0; j < depth; j++)
        *end = step (&walk, *end,
                     g_array_index (path, guint32, query->inverted ? j : depth - 1 - j));
      states[*end].of[stk_profile_status (tree->profile, stack.status)->state] += stack.weight;
    }
  for (guint32 node = tree->n_nodes - 1; node > STK_ROOT; node--)
    for (StkState state = 0; state < STK_N_STATES; state++)
      states[tree->nodes[node].parent].of[state] += states[node].of[state];
  return states;
}

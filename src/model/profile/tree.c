#include "model/profile/tree.h"

#include "base/order.h"

#include <string.h>

/* Inverted, stacks share little: a nest of N calls has N * N / 2 nodes. So they are cut to a depth
 * at which the tree has at most this many. */
#define MAX_INVERTED_NODES 2000000

/* The first depth tried allows this many frames in all stacks together, and at least the second. */
#define INVERTED_STEPS 10000000
#define LEAST_FIRST_DEPTH 512

typedef struct
{
  double self;
  double total;
  guint64 calls;
} Sums;

/* The tree before it is put in order. Its keys are frames with by_line, else functions. */
typedef struct
{
  const StkProfile *profile;
  const StkQuery *query;
  StkTrie trie;
  GArray *sums;
  guint32 *known; /* profile node -> node of `trie` + 1 */
  GArray *path;
  guint max_depth;        /* when inverted */
  const guint32 *callers; /* may be NULL */
} Builder;

static guint32
builder_caller (const Builder *builder, guint32 source)
{
  return builder->callers != NULL ? builder->callers[source]
                                  : stk_profile_parent (builder->profile, source);
}

static StkFrame
builder_frame (const Builder *builder, guint32 node)
{
  guint32 key = builder->trie.nodes[node].key;

  if (node != STK_ROOT && builder->query->by_line)
    return stk_profile_frame (builder->profile, key);
  return (StkFrame){ key, 0 };
}

static gboolean
builder_keeps (const Builder *builder, guint32 source)
{
  guint32 function = stk_profile_leaf (builder->profile, source).function;

  return stk_query_keeps (builder->query, stk_profile_function (builder->profile, function));
}

/* Goes from `node` to its child for the leaf of `source`, unless that frame is dropped. */
static guint32
builder_step (Builder *builder, guint32 node, guint32 source)
{
  guint32 function = stk_profile_leaf (builder->profile, source).function;

  if (!builder_keeps (builder, source)
      || (builder->query->fold_recursion && builder_frame (builder, node).function == function))
    return node;
  return stk_trie_child (&builder->trie, node,
                         builder->query->by_line ? builder->profile->trie.nodes[source].key
                                                 : function);
}

static guint32
builder_add_top_down (Builder *builder, guint32 source)
{
  guint32 node;

  g_array_set_size (builder->path, 0);
  for (; builder->known[source] == 0; source = builder_caller (builder, source))
    g_array_append_val (builder->path, source);
  node = builder->known[source] - 1;
  for (guint i = builder->path->len; i-- > 0;)
    {
      source = g_array_index (builder->path, guint32, i);
      node = builder_step (builder, node, source);
      builder->known[source] = node + 1;
    }
  return node;
}

static guint32
builder_add_inverted (Builder *builder, guint32 leaf)
{
  guint32 node = STK_ROOT;

  if (builder->known[leaf] != 0)
    return builder->known[leaf] - 1;
  for (guint32 source = leaf, depth = 0; source != STK_ROOT && depth < builder->max_depth;
       source = builder_caller (builder, source), depth++)
    node = builder_step (builder, node, source);
  builder->known[leaf] = node + 1;
  return node;
}

static void
builder_add_all_inverted (Builder *builder, const GArray *stacks)
{
  guint i = 0;

  builder->max_depth = MAX (LEAST_FIRST_DEPTH, INVERTED_STEPS / MAX (stacks->len, 1));
  while (i < stacks->len)
    {
      builder_add_inverted (builder, g_array_index (stacks, StkStack, i++).node);
      if (builder->trie.n_nodes > MAX_INVERTED_NODES && builder->max_depth > 1)
        {
          builder->max_depth /= 2;
          stk_trie_clear (&builder->trie);
          stk_trie_init (&builder->trie);
          memset (builder->known + 1, 0, (builder->profile->trie.n_nodes - 1) * sizeof (guint32));
          i = 0;
        }
    }
}

static void
builder_fill (Builder *builder)
{
  g_autoptr (GArray) stacks = stk_query_select_stacks (builder->query, builder->profile);
  gboolean inverted = builder->query->inverted;
  Sums *sums;

  if (inverted)
    builder_add_all_inverted (builder, stacks);
  for (guint i = 0; i < stacks->len; i++)
    {
      StkStack *stack = &g_array_index (stacks, StkStack, i);

      if (stack->node == STK_ROOT || !builder_keeps (builder, stack->node))
        stack->calls = 0;
      stack->node = inverted ? builder_add_inverted (builder, stack->node)
                             : builder_add_top_down (builder, stack->node);
    }

  sums = (Sums *) g_array_set_size (builder->sums, builder->trie.n_nodes)->data;
  for (guint i = 0; i < stacks->len; i++)
    {
      const StkStack *stack = &g_array_index (stacks, StkStack, i);

      sums[stack->node].self += stack->weight;
      sums[stack->node].total += stack->weight;
      sums[stack->node].calls += stack->calls;
    }
  for (guint32 node = builder->trie.n_nodes - 1; node > STK_ROOT; node--)
    {
      guint32 parent = builder->trie.nodes[node].parent;

      sums[parent].total += sums[node].total;
      /* Inverted, a node's calls are those of the leaf that came through this chain of callers. */
      if (inverted && parent != STK_ROOT)
        sums[parent].calls += sums[node].calls;
    }
}

static int
compare_frames (const StkProfile *profile_a, StkFrame a, const StkProfile *profile_b, StkFrame b)
{
  const StkFunction *x = stk_profile_function (profile_a, a.function);
  const StkFunction *y = stk_profile_function (profile_b, b.function);
  int order = strcmp (stk_function_get_label (x), stk_function_get_label (y));

  if (order == 0)
    order = strcmp (x->file, y->file);
  if (order == 0)
    order = stk_compare_numbers (x->first_line, y->first_line);
  return order != 0 ? order : stk_compare_numbers (a.line, b.line);
}

static int
compare_builder_nodes (gconstpointer a, gconstpointer b, gpointer data)
{
  const Builder *builder = data;

  return compare_frames (builder->profile, builder_frame (builder, *(const guint32 *) a),
                         builder->profile, builder_frame (builder, *(const guint32 *) b));
}

/* Copies the builder's tree row by row, with each node's children sorted. */
static void
arrange (StkTree *self, Builder *builder)
{
  guint32 n_nodes = builder->trie.n_nodes;
  g_autofree guint32 *first_child = g_new0 (guint32, n_nodes);
  g_autofree guint32 *next_sibling = g_new (guint32, n_nodes);
  g_autofree guint32 *order = g_new0 (guint32, n_nodes);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  const Sums *sums = (Sums *) builder->sums->data;
  guint32 n_placed = 1;

  for (guint32 node = 1; node < n_nodes; node++)
    {
      next_sibling[node] = first_child[builder->trie.nodes[node].parent];
      first_child[builder->trie.nodes[node].parent] = node;
    }

  self->n_nodes = n_nodes;
  self->nodes = g_new (StkTreeNode, n_nodes);
  self->nodes[STK_ROOT] = (StkTreeNode){ .parent = STK_NONE };
  for (guint32 i = 0; i < n_nodes; i++)
    {
      StkTreeNode *node = &self->nodes[i];
      double start = node->start;

      if (node->depth == rows->len)
        g_array_append_val (rows, i);
      node->frame = builder_frame (builder, order[i]);
      node->self = sums[order[i]].self;
      node->total = sums[order[i]].total;
      node->calls = sums[order[i]].calls;
      node->first_child = n_placed;
      for (guint32 child = first_child[order[i]]; child != 0; child = next_sibling[child])
        order[n_placed++] = child;
      node->n_children = n_placed - node->first_child;
      if (node->n_children > 1)
        g_qsort_with_data (&order[node->first_child], node->n_children, sizeof *order,
                           compare_builder_nodes, builder);
      for (guint32 child = node->first_child; child < n_placed; child++)
        {
          self->nodes[child] =
              (StkTreeNode){ .parent = i, .depth = node->depth + 1, .start = start };
          start += sums[order[child]].total;
        }
    }

  self->n_rows = rows->len;
  g_array_append_val (rows, n_nodes);
  self->rows = (guint32 *) g_array_free (rows, FALSE);
}

StkTree *
stk_tree_new (StkProfile *profile, const StkQuery *query)
{
  g_return_val_if_fail (profile != NULL, NULL);

  static const StkQuery everything;
  StkTree *self = g_atomic_rc_box_new0 (StkTree);
  g_autofree guint32 *known = g_new0 (guint32, profile->trie.n_nodes);
  g_autoptr (GArray) sums = g_array_new (FALSE, TRUE, sizeof (Sums));
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint32 *callers = stk_query_find_callers (query, profile);
  Builder builder = { profile,      query != NULL ? query : &everything,
                      .sums = sums, .known = known,
                      .path = path, .callers = callers };

  self->profile = stk_profile_ref (profile);
  known[STK_ROOT] = STK_ROOT + 1;
  stk_trie_init (&builder.trie);
  builder_fill (&builder);
  arrange (self, &builder);
  stk_trie_clear (&builder.trie);
  return self;
}

static void
clear_tree (gpointer data)
{
  StkTree *self = data;

  stk_profile_unref (self->profile);
  g_free (self->nodes);
  g_free (self->rows);
}

StkTree *
stk_tree_ref (StkTree *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

void
stk_tree_unref (StkTree *self)
{
  g_return_if_fail (self != NULL);

  g_atomic_rc_box_release_full (self, clear_tree);
}

char *
stk_tree_format_node (const StkTree *self, guint32 node)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (node == STK_ROOT)
    return g_strdup ("all");
  return stk_profile_format_frame (self->profile, self->nodes[node].frame);
}

guint32
stk_tree_find_start (const StkTree *self, guint32 first, guint32 end, double offset)
{
  g_return_val_if_fail (self != NULL, STK_NONE);

  while (end - first > 1)
    {
      guint32 middle = first + (end - first) / 2;

      if (self->nodes[middle].start <= offset)
        first = middle;
      else
        end = middle;
    }
  return first;
}

guint32
stk_tree_node_at (const StkTree *self, guint32 depth, double offset)
{
  guint32 node;

  g_return_val_if_fail (self != NULL, STK_NONE);

  if (depth >= self->n_rows)
    return STK_NONE;
  node = stk_tree_find_start (self, self->rows[depth], self->rows[depth + 1], offset);
  offset -= self->nodes[node].start;
  return offset >= 0 && offset < self->nodes[node].total ? node : STK_NONE;
}

/* The child with that frame; else, as one tree may be by line, the widest with its function. */
static guint32
find_child_like (const StkTree *self, guint32 parent, const StkProfile *profile, StkFrame frame)
{
  guint32 first = self->nodes[parent].first_child;
  guint32 best = STK_NONE;

  for (guint32 child = first; child < first + self->nodes[parent].n_children; child++)
    {
      StkFrame own = self->nodes[child].frame;

      if (compare_frames (self->profile, own, profile, (StkFrame){ frame.function, own.line }) != 0)
        continue;
      if (own.line == frame.line)
        return child;
      if (best == STK_NONE || self->nodes[child].total > self->nodes[best].total)
        best = child;
    }
  return best;
}

guint32
stk_tree_follow (const StkTree *self, const StkTree *other, guint32 node)
{
  g_return_val_if_fail (self != NULL, STK_NONE);
  g_return_val_if_fail (other != NULL, STK_NONE);

  guint32 depth = other->nodes[node].depth;
  g_autofree StkFrame *path = g_new (StkFrame, depth);
  guint32 found = STK_ROOT;

  for (guint32 i = depth; i-- > 0; node = other->nodes[node].parent)
    path[i] = other->nodes[node].frame;
  for (guint32 i = 0; i < depth; i++)
    {
      guint32 child = find_child_like (self, found, other->profile, path[i]);

      if (child == STK_NONE)
        break;
      found = child;
    }
  return found;
}

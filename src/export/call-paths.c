/* Call paths: who calls a function, what it calls, and whole stacks. */
#include "base/order.h"
#include "export/analyze-options.h"

static void
clear_path (gpointer data)
{
  g_array_unref (((StkCallPath *) data)->frames);
}

static GArray *
new_paths (void)
{
  GArray *paths = g_array_new (FALSE, FALSE, sizeof (StkCallPath));

  g_array_set_clear_func (paths, clear_path);
  return paths;
}

static void
reverse_frames (GArray *frames)
{
  for (guint i = 0; i < frames->len / 2; i++)
    {
      StkFrame frame = g_array_index (frames, StkFrame, i);

      g_array_index (frames, StkFrame, i) = g_array_index (frames, StkFrame, frames->len - 1 - i);
      g_array_index (frames, StkFrame, frames->len - 1 - i) = frame;
    }
}

static GArray *
list_frames (const StkProfile *profile, const StkQuery *query, guint32 node)
{
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (StkFrame));

  for (; node != STK_ROOT; node = stk_profile_parent (profile, node))
    {
      StkFrame frame = stk_profile_leaf (profile, node);

      if (stk_query_keeps (query, stk_profile_function (profile, frame.function)))
        g_array_append_val (frames, frame);
    }
  reverse_frames (frames);
  return frames;
}

GArray *
stk_answer_stacks (const StkProfile *profile, const StkQuery *query, guint n)
{
  g_autoptr (GArray) stacks = stk_table_stacks (profile, query);
  GArray *paths = new_paths ();

  for (guint i = 0; i < MIN (n, stacks->len); i++)
    {
      const StkStack *stack = &g_array_index (stacks, StkStack, i);
      StkCallPath path = { list_frames (profile, query, stack->node), stack->weight };

      g_array_append_val (paths, path);
    }
  return paths;
}

/* Of a recursive function, callers lead up to the innermost call and callees start from the
 * outermost. So each stack counts once. */
static gboolean
find_range (const GArray *frames, const guint8 *named, gboolean callers, guint depth, guint *first,
            guint *end)
{
  for (guint i = 0; i < frames->len; i++)
    {
      guint place = callers ? frames->len - 1 - i : i;

      if (!named[g_array_index (frames, StkFrame, place).function])
        continue;
      *first = callers ? place + 1 - MIN (depth, place + 1) : place;
      *end = callers ? place + 1 : place + MIN (depth, frames->len - place);
      return TRUE;
    }
  return FALSE;
}

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  double x = ((const StkStack *) a)->weight, y = ((const StkStack *) b)->weight;

  return stk_compare_numbers (y, x);
}

static GArray *
heaviest_paths (const StkTrie *trie, GArray *weights, guint n)
{
  GArray *paths = new_paths ();

  g_array_sort (weights, compare_weights);
  for (guint i = 0; i < MIN (n, weights->len) && g_array_index (weights, StkStack, i).weight > 0;
       i++)
    {
      const StkStack *stack = &g_array_index (weights, StkStack, i);
      StkCallPath path = { g_array_new (FALSE, FALSE, sizeof (StkFrame)), stack->weight };

      for (guint32 node = stack->node; node != STK_ROOT; node = trie->nodes[node].parent)
        {
          StkFrame frame = { .function = trie->nodes[node].key };

          g_array_append_val (path.frames, frame);
        }
      reverse_frames (path.frames);
      g_array_append_val (paths, path);
    }
  return paths;
}

static GArray *
find_paths (const StkProfile *profile, const StkAnalyzeOptions *options, const char *name,
            gboolean callers)
{
  g_autoptr (GArray) stacks = stk_table_stacks (profile, &options->query);
  g_autoptr (GArray) weights = g_array_new (FALSE, TRUE, sizeof (StkStack));
  g_autofree guint8 *named = g_new (guint8, profile->functions->len);
  guint depth = options->depth > 0 ? options->depth : G_MAXUINT;
  g_auto (StkTrie) paths = { 0 };

  stk_trie_init (&paths);
  for (guint32 i = 0; i < profile->functions->len; i++)
    named[i] = stk_function_is_named (stk_profile_function (profile, i), name);
  for (guint i = 0; i < stacks->len; i++)
    {
      const StkStack *stack = &g_array_index (stacks, StkStack, i);
      g_autoptr (GArray) frames = list_frames (profile, &options->query, stack->node);
      guint32 path = STK_ROOT;
      guint first, end;

      if (!find_range (frames, named, callers, depth, &first, &end))
        continue;
      for (guint j = first; j < end; j++)
        path = stk_trie_child (&paths, path, g_array_index (frames, StkFrame, j).function);
      g_array_set_size (weights, paths.n_nodes);
      g_array_index (weights, StkStack, path).node = path;
      g_array_index (weights, StkStack, path).weight += stack->weight;
    }
  return heaviest_paths (&paths, weights, options->top);
}

GArray *
stk_answer_callers (const StkProfile *profile, const StkAnalyzeOptions *options, const char *name)
{
  return find_paths (profile, options, name, TRUE);
}

GArray *
stk_answer_callees (const StkProfile *profile, const StkAnalyzeOptions *options, const char *name)
{
  return find_paths (profile, options, name, FALSE);
}

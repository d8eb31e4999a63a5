/* The answers that are runs of frames: who calls a function, what it calls, and whole stacks. */
#include "base/order.h"
#include "report/questions.h"

static void
clear_chain (gpointer data)
{
  g_array_unref (((StkChain *) data)->frames);
}

static GArray *
new_chains (void)
{
  GArray *chains = g_array_new (FALSE, FALSE, sizeof (StkChain));

  g_array_set_clear_func (chains, clear_chain);
  return chains;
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
  GArray *chains = new_chains ();

  for (guint i = 0; i < MIN (n, stacks->len); i++)
    {
      const StkStack *stack = &g_array_index (stacks, StkStack, i);
      StkChain chain = { list_frames (profile, query, stack->node), stack->weight };

      g_array_append_val (chains, chain);
    }
  return chains;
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
heaviest_paths (const StkTrie *paths, GArray *weights, guint n)
{
  GArray *chains = new_chains ();

  g_array_sort (weights, compare_weights);
  for (guint i = 0; i < MIN (n, weights->len) && g_array_index (weights, StkStack, i).weight > 0;
       i++)
    {
      const StkStack *path = &g_array_index (weights, StkStack, i);
      StkChain chain = { g_array_new (FALSE, FALSE, sizeof (StkFrame)), path->weight };

      for (guint32 node = path->node; node != STK_ROOT; node = paths->nodes[node].parent)
        {
          StkFrame frame = { .function = paths->nodes[node].key };

          g_array_append_val (chain.frames, frame);
        }
      reverse_frames (chain.frames);
      g_array_append_val (chains, chain);
    }
  return chains;
}

static GArray *
find_chains (const StkProfile *profile, const StkQuestions *questions, const char *name,
             gboolean callers)
{
  g_autoptr (GArray) stacks = stk_table_stacks (profile, &questions->query);
  g_autoptr (GArray) weights = g_array_new (FALSE, TRUE, sizeof (StkStack));
  g_autofree guint8 *named = g_new (guint8, profile->functions->len);
  guint depth = questions->depth > 0 ? questions->depth : G_MAXUINT;
  g_auto (StkTrie) paths = { 0 };

  stk_trie_init (&paths);
  for (guint32 i = 0; i < profile->functions->len; i++)
    named[i] = stk_function_is_named (stk_profile_function (profile, i), name);
  for (guint i = 0; i < stacks->len; i++)
    {
      const StkStack *stack = &g_array_index (stacks, StkStack, i);
      g_autoptr (GArray) frames = list_frames (profile, &questions->query, stack->node);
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
  return heaviest_paths (&paths, weights, questions->top);
}

GArray *
stk_answer_callers (const StkProfile *profile, const StkQuestions *questions, const char *name)
{
  return find_chains (profile, questions, name, TRUE);
}

GArray *
stk_answer_callees (const StkProfile *profile, const StkQuestions *questions, const char *name)
{
  return find_chains (profile, questions, name, FALSE);
}

#include "formats/writers/marked-tree.h"

#include "formats/writers/spelling.h"

GArray *
stk_query_select_thread (const StkQuery *query, const StkProfile *profile, guint32 thread)
{
  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  StkQuery narrow = query != NULL ? *query : (StkQuery){ 0 };

  narrow.threads = g_array_append_val (threads, thread);
  return stk_query_select_stacks (&narrow, profile);
}

/* A copy of a profile with one thread, whose stacks start with the marks. */
typedef struct
{
  const StkProfile *from;
  StkProfile *to;
  guint32 *frames; /* in `to`, for each frame of `from` */
  guint32 *nodes;  /* the same for nodes, where `bases` names the current base */
  guint32 *bases;
  GArray *pending;
} Marker;

gboolean
stk_function_is_mark (const StkFunction *function)
{
  return *function->file == '\0'
         && (g_str_has_prefix (function->name, "process ")
             || g_str_has_prefix (function->name, "thread ("));
}

static guint32
add_mark (Marker *marker, guint32 parent, char *label)
{
  guint32 function = stk_profile_add_function (marker->to, label, NULL, FALSE);

  g_free (label);
  return stk_profile_add_node (marker->to, parent, stk_profile_add_frame (marker->to, function, 0));
}

static guint32
add_thread_mark (Marker *marker, guint32 parent, const StkThread *thread)
{
  g_autofree char *id = stk_spell_id (thread->tid);

  return add_mark (
      marker, parent,
      g_strdup_printf ("thread (%s)%s%s", id, *thread->name ? ": " : "", thread->name));
}

static guint32
copy_stack (Marker *marker, guint32 base, guint32 node)
{
  guint32 copy;

  g_array_set_size (marker->pending, 0);
  for (; node != STK_ROOT && marker->bases[node] != base + 1;
       node = stk_profile_parent (marker->from, node))
    g_array_append_val (marker->pending, node);

  copy = node == STK_ROOT ? base : marker->nodes[node];
  for (guint i = marker->pending->len; i > 0; i--)
    {
      node = g_array_index (marker->pending, guint32, i - 1);
      copy = marker->nodes[node] = stk_profile_add_node (
          marker->to, copy, marker->frames[marker->from->trie.nodes[node].key]);
      marker->bases[node] = base + 1;
    }
  return copy;
}

static void
copy_frames (Marker *marker)
{
  for (guint32 i = 0; i < marker->from->frames->len; i++)
    {
      StkFrame frame = stk_profile_frame (marker->from, i);
      const StkFunction *function = stk_profile_function (marker->from, frame.function);

      marker->frames[i] = stk_profile_add_frame (
          marker->to, stk_profile_copy_function (marker->to, function), frame.line);
    }
}

static gboolean
is_known (const StkThread *thread)
{
  return thread->tid >= 0 || *thread->name != '\0';
}

static void
copy_threads (Marker *marker, const StkQuery *query)
{
  g_autoptr (GArray) threads = stk_query_select_threads (query, marker->from);
  g_auto (GStrv) ids = NULL;
  g_auto (GStrv) names = NULL;

  stk_spell_processes (marker->from, &ids, &names);
  for (guint i = 0; i < threads->len; i++)
    {
      guint32 index = g_array_index (threads, guint32, i);
      const StkThread *thread = stk_profile_thread (marker->from, index);
      g_autoptr (GArray) stacks = stk_query_select_thread (query, marker->from, index);
      guint32 base = STK_ROOT;

      if (marker->from->processes->len > 1)
        base = add_mark (
            marker, base,
            g_strdup_printf ("process %s:\"%s\"", ids[thread->process], names[thread->process]));
      if (is_known (thread))
        base = add_thread_mark (marker, base, thread);

      for (guint j = 0; j < stacks->len; j++)
        {
          StkStack stack = g_array_index (stacks, StkStack, j);

          stk_profile_add_weight (marker->to, 0, copy_stack (marker, base, stack.node),
                                  stack.weight, 0);
        }
    }
}

static StkProfile *
copy_with_marks (const StkProfile *profile, const StkQuery *query)
{
  g_autofree guint32 *frames = g_new (guint32, profile->frames->len);
  g_autofree guint32 *nodes = g_new (guint32, profile->trie.n_nodes);
  g_autofree guint32 *bases = g_new0 (guint32, profile->trie.n_nodes);
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint32));
  StkProfile *copy = stk_profile_new (profile->unit);
  Marker marker = { profile, copy, frames, nodes, bases, pending };

  copy->interval = profile->interval;
  copy->caveats = profile->caveats;
  stk_profile_add_thread (copy, stk_profile_add_process (copy, NULL, -1, -1, NULL), -1, "");
  copy_frames (&marker);
  copy_threads (&marker, query);
  return copy;
}

static gboolean
needs_marks (const StkProfile *profile)
{
  for (guint32 i = 0; i < profile->threads->len; i++)
    if (is_known (stk_profile_thread (profile, i)))
      return TRUE;
  return profile->processes->len > 1;
}

StkTree *
stk_tree_new_marked (StkProfile *profile, const StkQuery *query)
{
  StkQuery shape = query != NULL ? *query : (StkQuery){ .by_line = TRUE };
  g_autoptr (StkProfile) marked = NULL;

  /* In an inverted tree, the marks would be leaves. */
  if (shape.inverted || !needs_marks (profile))
    return stk_tree_new (profile, &shape);

  marked = copy_with_marks (profile, query);
  shape.threads = NULL;
  shape.from = shape.to = 0;
  return stk_tree_new (marked, &shape);
}

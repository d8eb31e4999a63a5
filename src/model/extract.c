#include "model/extract.h"

typedef struct
{
  const StkProfile *from;
  StkProfile *to;
  GHashTable *frames; /* ids in `from` -> ids in `to` */
  GHashTable *nodes;
  GArray *path;
} Copy;

static gboolean
find_copy (GHashTable *copies, guint32 id, guint32 *copy)
{
  gpointer value = NULL;
  gboolean found = g_hash_table_lookup_extended (copies, GUINT_TO_POINTER (id), NULL, &value);

  *copy = GPOINTER_TO_UINT (value);
  return found;
}

static guint32
copy_frame (Copy *copy, guint32 id)
{
  StkFrame frame = stk_profile_frame (copy->from, id);
  const StkFunction *function = stk_profile_function (copy->from, frame.function);
  guint32 result;

  if (find_copy (copy->frames, id, &result))
    return result;
  result = stk_profile_copy_function (copy->to, function);
  result = stk_profile_add_frame (copy->to, result, frame.line);
  g_hash_table_insert (copy->frames, GUINT_TO_POINTER (id), GUINT_TO_POINTER (result));
  return result;
}

static guint32
copy_node (Copy *copy, guint32 node)
{
  guint32 result;

  g_array_set_size (copy->path, 0);
  for (; !find_copy (copy->nodes, node, &result); node = stk_profile_parent (copy->from, node))
    g_array_append_val (copy->path, node);
  for (guint i = copy->path->len; i > 0; i--)
    {
      node = g_array_index (copy->path, guint32, i - 1);
      result = stk_profile_add_node (copy->to, result,
                                     copy_frame (copy, copy->from->trie.nodes[node].key));
      g_hash_table_insert (copy->nodes, GUINT_TO_POINTER (node), GUINT_TO_POINTER (result));
    }
  return result;
}

static void
copy_thread (Copy *copy, const StkThread *thread, gboolean with_order)
{
  guint32 id = stk_profile_add_thread (copy->to, 0, thread->tid, thread->name);

  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = g_array_index (thread->stacks, StkStack, i);

      stk_profile_add_weight (copy->to, id, copy_node (copy, stack.node), stack.weight,
                              stack.calls);
    }
  for (guint i = 0; with_order && i < thread->spans->len; i++)
    {
      StkSpan span = g_array_index (thread->spans, StkSpan, i);

      span.node = copy_node (copy, span.node);
      span.status = 0;
      stk_profile_place_span (copy->to, id, span);
    }
}

StkProfile *
stk_recorded_process_extract_profile (const StkCapture *capture, const StkRecordedProcess *process,
                                      gboolean with_order)
{
  g_return_val_if_fail (capture != NULL, NULL);
  g_return_val_if_fail (process != NULL, NULL);

  const StkProfile *profile = capture->profile;
  g_autoptr (GHashTable) frames = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) nodes = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (guint32));
  Copy copy = { profile, stk_profile_new (profile->unit), frames, nodes, path };

  copy.to->caveats = profile->caveats;
  copy.to->interval = process->rate > 0 ? 1.0 / process->rate : profile->interval;
  stk_profile_add_process (copy.to, NULL, process->info->pid, -1, NULL);
  g_hash_table_insert (nodes, GUINT_TO_POINTER (STK_ROOT), GUINT_TO_POINTER (STK_ROOT));
  for (guint i = 0; i < process->threads->len; i++)
    copy_thread (&copy, stk_profile_thread (profile, g_array_index (process->threads, guint32, i)),
                 with_order);
  return copy.to;
}

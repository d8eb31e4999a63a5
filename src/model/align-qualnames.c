#include "model/align-qualnames.h"

#include "model/align-first-lines.h"
#include "model/profile/query.h"

static char *
dup_key (const char *name, const char *file)
{
  return g_strconcat (name, "\n", file, NULL);
}

/* For each node, whether its stack holds a qualified name. */
static guint8 *
find_qualified_nodes (const StkProfile *profile)
{
  guint8 *qualified = g_new0 (guint8, profile->trie.n_nodes);

  for (guint32 node = 1; node < profile->trie.n_nodes; node++)
    qualified[node] =
        qualified[stk_profile_parent (profile, node)]
        || stk_profile_function (profile, stk_profile_leaf (profile, node).function)->qualname;
  return qualified;
}

static gboolean
is_qualified (const GArray *stacks, const GPtrArray *frames, const guint8 *qualified_nodes)
{
  for (guint i = 0; i < stacks->len; i++)
    if (qualified_nodes[g_array_index (stacks, StkStack, i).node])
      return TRUE;
  for (guint i = 0; i < frames->len; i++)
    if (((const StkDumpFrame *) frames->pdata[i])->qualname != NULL)
      return TRUE;
  return FALSE;
}

/* The keys of what the processes without any qualified name ran; none if no process has one. */
static GHashTable *
find_bare_functions (const StkCapture *self)
{
  const StkProfile *profile = self->profile;
  g_autofree guint8 *qualified = find_qualified_nodes (profile);
  g_autofree guint8 *nodes = g_new0 (guint8, profile->trie.n_nodes);
  GHashTable *keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gboolean any_qualified = FALSE;

  for (guint32 i = 0; i < self->processes->len; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (self, i);
      StkQuery query = { .threads = process->threads };
      g_autoptr (GArray) stacks = stk_query_select_stacks (&query, profile);
      g_autoptr (GPtrArray) frames = stk_recorded_process_list_dump_frames (process);

      if (is_qualified (stacks, frames, qualified))
        {
          any_qualified = TRUE;
          continue;
        }
      for (guint j = 0; j < stacks->len; j++)
        nodes[g_array_index (stacks, StkStack, j).node] = TRUE;
      for (guint j = 0; j < frames->len; j++)
        {
          const StkDumpFrame *frame = frames->pdata[j];

          g_hash_table_add (keys, dup_key (frame->name, frame->file));
        }
    }

  if (!any_qualified)
    g_hash_table_remove_all (keys);
  for (guint32 node = profile->trie.n_nodes - 1; any_qualified && node > STK_ROOT; node--)
    if (nodes[node])
      {
        const StkFunction *function = stk_profile_function (
            profile, stk_profile_leaf (profile, node).function);

        g_hash_table_add (keys, dup_key (function->name, function->file));
        nodes[stk_profile_parent (profile, node)] = TRUE;
      }
  return keys;
}

static gboolean
is_among (GHashTable *keys, const char *name, const char *file)
{
  g_autofree char *key = dup_key (name, file);

  return g_hash_table_contains (keys, key);
}

static void
unqualify_profile (StkCapture *self, GHashTable *keys)
{
  g_autofree guint8 *unqualify = g_new0 (guint8, self->profile->functions->len);
  StkMerge how = STK_MERGE_INIT;

  for (guint32 i = 0; i < self->profile->functions->len; i++)
    {
      const StkFunction *function = stk_profile_function (self->profile, i);

      unqualify[i] = function->qualname != NULL && is_among (keys, function->name, function->file);
      if (unqualify[i])
        how.unqualify = unqualify;
    }
  if (how.unqualify != NULL)
    stk_capture_rebuild_profile (self, &how);
}

void
stk_capture_align_qualnames (StkCapture *self)
{
  g_autoptr (GHashTable) keys = NULL;

  g_return_if_fail (self != NULL);

  if (self->processes->len < 2)
    return;
  keys = find_bare_functions (self);
  unqualify_profile (self, keys);
  for (guint32 i = 0; i < self->processes->len; i++)
    {
      g_autoptr (GPtrArray)
          frames = stk_recorded_process_list_dump_frames (stk_capture_process (self, i));

      for (guint j = 0; j < frames->len; j++)
        {
          StkDumpFrame *frame = frames->pdata[j];

          if (frame->qualname != NULL && is_among (keys, frame->name, frame->file))
            g_clear_pointer (&frame->qualname, g_free);
        }
    }
  stk_capture_align_first_lines (self);
}

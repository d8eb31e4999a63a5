#include "model/align-first-lines.h"

/* What is known of the functions with one label and file. */
typedef struct
{
  guint32 last_process; /* STK_NONE before the first */
  guint32 last_line;
  gboolean differ;
  gboolean differ_in_one_process;
  gboolean one_lacks_it;
} Namesakes;

static Namesakes *
find_namesakes (GHashTable *all, const char *label, const char *file)
{
  g_autofree char *key = g_strconcat (label, "\n", file, NULL);
  Namesakes *found = g_hash_table_lookup (all, key);

  if (found == NULL)
    {
      found = g_memdup2 (&(Namesakes){ STK_NONE }, sizeof *found);
      g_hash_table_insert (all, g_steal_pointer (&key), found);
    }
  return found;
}

/* Call it for one process after the other. */
static void
note (Namesakes *self, guint32 process, guint32 first_line)
{
  gboolean differs = self->last_process != STK_NONE && self->last_line != first_line;

  self->differ |= differs;
  self->differ_in_one_process |= differs && self->last_process == process;
  self->one_lacks_it |= first_line == 0;
  self->last_process = process;
  self->last_line = first_line;
}

static gboolean
are_one (const Namesakes *self)
{
  return self->differ && (self->one_lacks_it || !self->differ_in_one_process);
}

/* `visitors` holds for each node 1 more than the last process that had it. */
static void
note_stacks (const StkProfile *profile, const StkRecordedProcess *process, Namesakes **by_function,
             guint32 *visitors)
{
  for (guint i = 0; i < process->threads->len; i++)
    {
      const GArray *stacks =
          stk_profile_thread (profile, g_array_index (process->threads, guint32, i))->stacks;

      for (guint j = 0; j < stacks->len; j++)
        for (guint32 node = g_array_index (stacks, StkStack, j).node;
             node != STK_ROOT && visitors[node] != process->index + 1;
             node = stk_profile_parent (profile, node))
          {
            guint32 function = stk_profile_leaf (profile, node).function;

            visitors[node] = process->index + 1;
            note (by_function[function], process->index,
                  stk_profile_function (profile, function)->first_line);
          }
    }
}

static void
drop_in_profile (StkCapture *self, Namesakes **by_function)
{
  g_autofree guint8 *drop = g_new (guint8, self->profile->functions->len);
  StkMerge how = STK_MERGE_INIT;

  for (guint32 i = 0; i < self->profile->functions->len; i++)
    if ((drop[i] = are_one (by_function[i])))
      how.drop_first_line = drop;
  if (how.drop_first_line != NULL)
    stk_capture_rebuild_profile (self, &how);
}

void
stk_capture_align_first_lines (StkCapture *self)
{
  g_return_if_fail (self != NULL);

  if (self->processes->len < 2)
    return;

  g_autoptr (GHashTable) all = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree Namesakes **by_function = g_new (Namesakes *, self->profile->functions->len);
  g_autofree guint32 *visitors = g_new0 (guint32, self->profile->trie.n_nodes);
  g_autoptr (GPtrArray) frames = g_ptr_array_new ();
  g_autoptr (GPtrArray) by_frame = g_ptr_array_new ();

  for (guint32 i = 0; i < self->profile->functions->len; i++)
    {
      const StkFunction *function = stk_profile_function (self->profile, i);

      by_function[i] = find_namesakes (all, stk_function_get_label (function), function->file);
    }
  for (guint32 i = 0; i < self->processes->len; i++)
    {
      note_stacks (self->profile, stk_capture_process (self, i), by_function, visitors);
      g_ptr_array_extend_and_steal (
          frames, stk_recorded_process_list_dump_frames (stk_capture_process (self, i)));
      while (by_frame->len < frames->len)
        {
          const StkDumpFrame *frame = frames->pdata[by_frame->len];
          Namesakes *namesakes = find_namesakes (all, stk_dump_frame_get_label (frame),
                                                 frame->file);

          note (namesakes, i, frame->first_line);
          g_ptr_array_add (by_frame, namesakes);
        }
    }

  drop_in_profile (self, by_function);
  for (guint i = 0; i < frames->len; i++)
    if (are_one (by_frame->pdata[i]))
      ((StkDumpFrame *) frames->pdata[i])->first_line = 0;
}

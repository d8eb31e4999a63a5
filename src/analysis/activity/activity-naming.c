#include "config.h"

#include "analysis/activity/activity-naming.h"

#include "base/text.h"

#include <glib/gi18n.h>

char *
stk_name_activities (const StkActivity *activity, const GPtrArray *processes,
                     StkNamePosition position)
{
  g_autoptr (GArray) indices = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; i < processes->len; i++)
    g_array_append_val (indices,
                        ((const StkProcessActivity *) processes->pdata[i])->recorded->index);
  return stk_name_processes (activity->capture, indices, position);
}

char *
stk_name_frame_id (const StkActivity *activity, guint32 frame)
{
  return stk_name_frame (activity->profile, stk_profile_frame (activity->profile, frame));
}

static guint32
get_function (const StkActivity *activity, guint32 frame)
{
  return stk_profile_frame (activity->profile, frame).function;
}

StkTallyItem
stk_top_function (const StkActivity *activity, const StkTally *frames)
{
  g_autoptr (StkTally) functions = stk_tally_new ();
  StkTallyItem function;
  StkTallyItem line = { STK_NONE, 0 };

  for (guint32 i = 0; i < frames->n_items; i++)
    stk_tally_add (functions, get_function (activity, frames->items[i].key),
                   frames->items[i].weight);
  function = stk_tally_top (functions);
  for (guint32 i = 0; i < frames->n_items; i++)
    if (get_function (activity, frames->items[i].key) == function.key
        && frames->items[i].weight > line.weight)
      line = frames->items[i];
  return (StkTallyItem){ line.key, function.weight };
}

char *
stk_name_activity (const StkActivity *activity, const StkProcessActivity *process,
                   StkNamePosition position)
{
  g_autoptr (GArray) indices = g_array_new (FALSE, FALSE, sizeof (guint32));

  return stk_name_processes (activity->capture,
                             g_array_append_val (indices, process->recorded->index), position);
}

char *
stk_name_thread (const StkActivity *activity, const StkThreadActivity *thread,
                 StkNamePosition position)
{
  const StkThread *sampled = stk_profile_thread (activity->profile, thread->id);
  g_autofree char *process = stk_name_activity (activity, thread->process,
                                                thread->main ? position : STK_NAME_WITHIN);
  g_autofree char *name = *sampled->name != '\0'
                              ? stk_text_printable (sampled->name)
                              : g_strdup_printf ("%" G_GINT64_FORMAT, sampled->tid);

  if (thread->main)
    return g_steal_pointer (&process);
  /* Translators: a thread's name, and a process as in "rank 2". */
  return g_strdup_printf (position == STK_NAME_OPENING ? _ ("Thread “%s” of %s")
                                                       : _ ("thread “%s” of %s"),
                          name, process);
}

char *
stk_name_own_place (const StkActivity *activity, guint32 node)
{
  return stk_name_frame_id (activity, stk_activity_own_place (activity, node));
}

char *
stk_name_dump_frame (const StkDumpFrame *frame)
{
  g_autofree char *name = stk_text_printable (frame->name);
  g_autofree char *file = stk_text_printable (stk_dump_frame_get_short_file (frame));

  return g_strdup_printf ("`%s` (%s:%u)", name, file, frame->line);
}

#include "analysis/activity/activity-naming.h"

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

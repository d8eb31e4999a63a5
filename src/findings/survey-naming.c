#include "findings/survey-naming.h"

char *
stk_name_processes (const StkSurvey *survey, const GPtrArray *processes, StkNamePosition position)
{
  g_autoptr (GArray) subjects = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; i < processes->len; i++)
    g_array_append_val (subjects, ((const StkSurveyProcess *) processes->pdata[i])->subject->index);
  return stk_name_subjects (survey->evidence, subjects, position);
}

char *
stk_name_frame_id (const StkSurvey *survey, guint32 frame)
{
  return stk_name_frame (survey->profile, stk_profile_frame (survey->profile, frame));
}

static guint32
get_function (const StkSurvey *survey, guint32 frame)
{
  return stk_profile_frame (survey->profile, frame).function;
}

StkTallyItem
stk_top_function (const StkSurvey *survey, const StkTally *frames)
{
  g_autoptr (StkTally) functions = stk_tally_new ();
  StkTallyItem function;
  StkTallyItem line = { STK_NONE, 0 };

  for (guint32 i = 0; i < frames->n_items; i++)
    stk_tally_add (functions, get_function (survey, frames->items[i].key), frames->items[i].weight);
  function = stk_tally_top (functions);
  for (guint32 i = 0; i < frames->n_items; i++)
    if (get_function (survey, frames->items[i].key) == function.key
        && frames->items[i].weight > line.weight)
      line = frames->items[i];
  return (StkTallyItem){ line.key, function.weight };
}

#include "analysis/summary/analysis.h"

void
stk_analysis_free (StkAnalysis *self)
{
  g_return_if_fail (self != NULL);

  g_ptr_array_unref (self->findings);
  g_array_unref (self->not_checked);
  g_ptr_array_unref (self->groups);
  g_array_unref (self->heat_map.functions);
  g_free (self->heat_map.shares);
  g_free (self->processes);
  g_free (self->thread_classes);
  stk_activity_free (self->activity);
  stk_capture_unref (self->capture);
  g_free (self);
}

GArray *
stk_analysis_working_threads (const StkAnalysis *self, const StkRecordedProcess *process)
{
  g_return_val_if_fail (self != NULL, NULL);

  GArray *threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint n = process != NULL ? process->threads->len : self->capture->profile->threads->len;

  for (guint32 i = 0; i < n; i++)
    {
      guint32 id = process != NULL ? g_array_index (process->threads, guint32, i) : i;

      if (self->thread_classes[id] == STK_THREAD_WORKING)
        g_array_append_val (threads, id);
    }
  return threads;
}

double
stk_analysis_get_step_seconds (const StkAnalysis *self, const StkRecordedProcess *process)
{
  const StkLoop *loop;
  double marked;

  g_return_val_if_fail (self != NULL && process != NULL, -1);

  marked = stk_profile_process (self->capture->profile, process->index)->step_seconds;
  if (marked > 0)
    return marked;
  loop = self->activity->processes[process->index].loop;
  return loop != NULL && stk_loop_get_steps (loop) != NULL ? stk_loop_get_steps (loop)->usual : -1;
}

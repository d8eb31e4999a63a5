#include "record/live/trace-slicer.h"

#include "samplers/probe/trace.h"

struct StkTraceSlicer
{
  StkHistory *history;
  GPtrArray *processes;
  StkRollingBuffer *buffer;
  double *ends; /* of each process's last slice, by its host's clock */
  double since; /* the history's time at the last cut */
  double end;
};

StkTraceSlicer *
stk_trace_slicer_new (StkHistory *history, GPtrArray *processes, StkRollingBuffer *buffer)
{
  StkTraceSlicer *self;

  g_return_val_if_fail (history != NULL && processes != NULL && buffer != NULL, NULL);

  self = g_atomic_rc_box_new (StkTraceSlicer);
  *self = (StkTraceSlicer){ stk_history_ref (history), g_ptr_array_ref (processes),
                            stk_rolling_buffer_ref (buffer), g_new0 (double, processes->len) };
  return self;
}

static void
clear_slicer (gpointer data)
{
  StkTraceSlicer *self = data;

  stk_history_unref (self->history);
  g_ptr_array_unref (self->processes);
  stk_rolling_buffer_unref (self->buffer);
  g_free (self->ends);
}

void
stk_trace_slicer_unref (StkTraceSlicer *self)
{
  g_return_if_fail (self != NULL);

  g_atomic_rc_box_release_full (self, clear_slicer);
}

static void
cut_process (StkTraceSlicer *self, guint index, const StkRecordedProcess *process)
{
  g_autoptr (StkTrace)
      trace = stk_trace_read_after (g_array_index (process->artefacts, StkArtefact, 0).bytes,
                                    process->info->pid, process->mode, self->ends[index]);
  double began = MAX (self->ends[index], (double) trace->began / G_USEC_PER_SEC);
  StkRecordedProcess *measured;

  if (trace->ended <= began)
    return;
  self->ends[index] = trace->ended;
  measured = stk_recorded_process_new (stk_process_new (NULL, -1));
  measured->seconds = trace->ended - began;
  measured->samples = (gint64) trace->profile->total;
  for (guint i = 0; i < trace->counters->threads->len; i++)
    {
      const StkThreadCounters *thread = &g_array_index (trace->counters->threads, StkThreadCounters,
                                                        i);
      StkThreadClock *clock = stk_recorded_process_add_clock (measured, thread->tid);

      clock->cpu_seconds = thread->cpu_seconds;
      clock->runqueue_seconds = thread->runqueue_seconds;
    }
  stk_rolling_buffer_add (self->buffer, index, self->end, stk_profile_ref (trace->profile),
                          measured);
}

static void
cut_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  StkTraceSlicer *self = data;
  double now = stk_history_get_time (self->history);
  g_autoptr (StkCapture) news = stk_history_excerpt (self->history, (StkExcerpt){ self->since });

  self->since = now;
  for (guint32 i = 0; i < news->processes->len; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (news, i);
      guint index;

      if (process->artefacts->len > 0
          && g_ptr_array_find_with_equal_func (self->processes, process->info, stk_process_equal,
                                               &index))
        cut_process (self, index, process);
    }
  g_task_return_boolean (task, TRUE);
}

void
stk_trace_slicer_cut_async (StkTraceSlicer *self, double end, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (self != NULL);

  task = g_task_new (NULL, cancellable, callback, user_data);
  self->end = end;
  g_task_set_task_data (task, g_atomic_rc_box_acquire (self),
                        (GDestroyNotify) stk_trace_slicer_unref);
  g_task_run_in_thread (task, cut_in_thread);
}

gboolean
stk_trace_slicer_cut_finish (GAsyncResult *result)
{
  g_return_val_if_fail (G_IS_TASK (result), FALSE);

  return g_task_propagate_boolean (G_TASK (result), NULL);
}

#include "record/live/rolling-buffer-async.h"

#include "model/align-qualnames.h"
#include "model/own-code.h"
#include "record/bookkeeping.h"

typedef struct
{
  StkRollingBuffer *buffer;
  guint process;
  double end;
  double scale;
  StkSamplerRun *run;
} Entry;

static void
entry_free (gpointer data)
{
  Entry *self = data;

  stk_rolling_buffer_unref (self->buffer);
  stk_sampler_run_free (self->run);
  g_free (self);
}

static void
enter_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Entry *entry = data;
  StkRecordedProcess *measured = stk_recorded_process_new (stk_process_new (NULL, -1));
  StkMerge how = STK_MERGE_INIT;
  StkProfile *profile = NULL;

  stk_recorded_process_note_run (measured, entry->run);
  if (entry->run->profile != NULL)
    {
      profile = stk_profile_new (STK_UNIT_SAMPLES);
      how.weight_scale = entry->scale;
      stk_profile_merge (profile, entry->run->profile, &how);
    }
  stk_rolling_buffer_add (entry->buffer, entry->process, entry->end, profile, measured);
  g_task_return_boolean (task, TRUE);
}

void
stk_rolling_buffer_enter_async (StkRollingBuffer *self, guint process, double end, double scale,
                                StkSamplerRun *run, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (self != NULL && run != NULL);

  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  Entry entry = { stk_rolling_buffer_ref (self), process, end, scale, run };

  g_task_set_task_data (task, g_memdup2 (&entry, sizeof entry), entry_free);
  g_task_run_in_thread (task, enter_in_thread);
}

gboolean
stk_rolling_buffer_enter_finish (GAsyncResult *result)
{
  g_return_val_if_fail (G_IS_TASK (result), FALSE);

  return g_task_propagate_boolean (G_TASK (result), NULL);
}

typedef struct
{
  StkRollingBuffer *buffer;
  double window;
  StkCapture *capture;
} Gathering;

static void
gather_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_autofree Gathering *gathering = data;

  stk_rolling_buffer_fill (gathering->buffer, gathering->window, gathering->capture);
  stk_capture_align_qualnames (gathering->capture);
  stk_capture_find_own_code (gathering->capture);
  stk_rolling_buffer_unref (gathering->buffer);
  g_task_return_pointer (task, gathering->capture, (GDestroyNotify) stk_capture_unref);
}

void
stk_rolling_buffer_gather_async (StkRollingBuffer *self, double window, StkCapture *capture,
                                 GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (self != NULL && capture != NULL);

  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);
  Gathering gathering = { stk_rolling_buffer_ref (self), window, stk_capture_ref (capture) };

  g_task_set_task_data (task, g_memdup2 (&gathering, sizeof gathering), NULL);
  g_task_run_in_thread (task, gather_in_thread);
}

StkCapture *
stk_rolling_buffer_gather_finish (GAsyncResult *result)
{
  g_return_val_if_fail (G_IS_TASK (result), NULL);

  return g_task_propagate_pointer (G_TASK (result), NULL);
}

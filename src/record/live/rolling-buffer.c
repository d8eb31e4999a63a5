#include "record/live/rolling-buffer.h"

/* A server may start a thread for each request. Past this many, new ones count as one. */
#define MAX_THREADS 256

typedef struct
{
  double end;
  StkProfile *profile; /* may be NULL */
  StkRecordedProcess *measured;
} Slice;

typedef struct
{
  Slice sum;
  GQueue recent; /* Slice, oldest first */
} History;

struct StkRollingBuffer
{
  GMutex mutex;
  double max_window;
  double latest;
  guint n_processes;
  History *histories;
};

static void
slice_clear (Slice *self)
{
  g_clear_pointer (&self->profile, stk_profile_unref);
  stk_recorded_process_free (self->measured);
}

static void
slice_free (gpointer self)
{
  slice_clear (self);
  g_free (self);
}

StkRollingBuffer *
stk_rolling_buffer_new (guint n_processes, double max_window)
{
  g_return_val_if_fail (max_window > 0, NULL);

  StkRollingBuffer *self = g_atomic_rc_box_new0 (StkRollingBuffer);

  g_mutex_init (&self->mutex);
  self->max_window = max_window;
  self->n_processes = n_processes;
  self->histories = g_new0 (History, n_processes);
  for (guint i = 0; i < n_processes; i++)
    {
      Slice *sum = &self->histories[i].sum;

      sum->measured = stk_recorded_process_new (stk_process_new (NULL, -1));
      sum->profile = stk_profile_new (STK_UNIT_SAMPLES);
      stk_profile_add_process (sum->profile, NULL, -1, -1, NULL);
    }
  return self;
}

StkRollingBuffer *
stk_rolling_buffer_ref (StkRollingBuffer *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

static void
clear_buffer (gpointer data)
{
  StkRollingBuffer *self = data;

  for (guint i = 0; i < self->n_processes; i++)
    {
      slice_clear (&self->histories[i].sum);
      g_queue_clear_full (&self->histories[i].recent, slice_free);
    }
  g_free (self->histories);
  g_mutex_clear (&self->mutex);
}

void
stk_rolling_buffer_unref (StkRollingBuffer *self)
{
  g_return_if_fail (self != NULL);

  g_atomic_rc_box_release_full (self, clear_buffer);
}

/* A negative number is unknown. */
#define ADD_KNOWN(sum, part, member)                                                               \
  ((sum)->member = (part)->member < 0 ? (sum)->member : MAX ((sum)->member, 0) + (part)->member)

static void
add_clock (StkRecordedProcess *sum, const StkThreadClock *part)
{
  StkThreadClock *thread = (StkThreadClock *) stk_recorded_process_find_clock (sum, part->tid);

  if (thread == NULL && sum->clocks->len >= MAX_THREADS)
    return;
  if (thread == NULL)
    {
      thread = stk_recorded_process_add_clock (sum, part->tid);
      thread->namespace_tid = part->namespace_tid;
      thread->name = g_strdup (part->name);
    }
  ADD_KNOWN (thread, part, cpu_seconds);
  ADD_KNOWN (thread, part, runqueue_seconds);
  ADD_KNOWN (thread, part, voluntary_switches);
  ADD_KNOWN (thread, part, involuntary_switches);
  g_free (thread->state);
  g_free (thread->wchan);
  thread->state = g_strdup (part->state);
  thread->wchan = g_strdup (part->wchan);
}

static void
add_measurements (StkRecordedProcess *sum, const StkRecordedProcess *part)
{
  ADD_KNOWN (sum, part, seconds);
  ADD_KNOWN (sum, part, samples);
  ADD_KNOWN (sum, part, errors);
  for (guint i = 0; i < part->clocks->len; i++)
    add_clock (sum, &g_array_index (part->clocks, StkThreadClock, i));
}

static gboolean
has_thread (const StkProfile *profile, const StkThread *wanted)
{
  for (guint i = 0; i < profile->threads->len; i++)
    if (stk_profile_thread (profile, i)->tid == wanted->tid
        && g_str_equal (stk_profile_thread (profile, i)->name, wanted->name))
      return TRUE;
  return FALSE;
}

static void
lump_new_threads (StkProfile *slice, const StkProfile *sum)
{
  for (guint i = 0; i < slice->threads->len; i++)
    {
      StkThread *thread = stk_profile_thread (slice, i);

      if (has_thread (sum, thread))
        continue;
      thread->tid = -1;
      thread->name = "";
    }
}

static StkMerge
joining (void)
{
  StkMerge how = STK_MERGE_INIT;

  how.process = 0;
  how.join_threads = TRUE;
  how.drop_order = TRUE;
  return how;
}

void
stk_rolling_buffer_add (StkRollingBuffer *self, guint process, double end, StkProfile *profile,
                        StkRecordedProcess *measured)
{
  g_return_if_fail (self != NULL && process < self->n_processes);

  History *history = &self->histories[process];
  Slice slice = { end, profile, measured };
  StkMerge how = joining ();

  g_mutex_lock (&self->mutex);
  if (profile != NULL && history->sum.profile->threads->len >= MAX_THREADS)
    lump_new_threads (profile, history->sum.profile);
  if (profile != NULL)
    stk_profile_merge (history->sum.profile, profile, &how);
  add_measurements (history->sum.measured, measured);

  self->latest = MAX (self->latest, end);
  g_queue_push_tail (&history->recent, g_memdup2 (&slice, sizeof slice));
  while (((Slice *) history->recent.head->data)->end < end - self->max_window)
    slice_free (g_queue_pop_head (&history->recent));
  g_mutex_unlock (&self->mutex);
}

static void
fill_from (const Slice *slice, StkCapture *capture, StkRecordedProcess *process)
{
  StkMerge how = joining ();

  if (slice->profile != NULL)
    stk_capture_add_profile (capture, process, slice->profile, &how);
  add_measurements (process, slice->measured);
}

void
stk_rolling_buffer_fill (StkRollingBuffer *self, double window, StkCapture *capture)
{
  g_return_if_fail (self != NULL && capture != NULL
                    && capture->processes->len >= self->n_processes);

  g_mutex_lock (&self->mutex);
  for (guint i = 0; i < self->n_processes; i++)
    {
      StkRecordedProcess *process = stk_capture_process (capture, i);

      if (window <= 0)
        fill_from (&self->histories[i].sum, capture, process);
      for (GList *link = self->histories[i].recent.head; window > 0 && link != NULL;
           link = link->next)
        if (((Slice *) link->data)->end > self->latest - window)
          fill_from (link->data, capture, process);
    }
  g_mutex_unlock (&self->mutex);
}

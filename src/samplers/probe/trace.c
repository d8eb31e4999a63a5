#include "samplers/probe/trace.h"

#include "formats/error.h"
#include "host/wire/message.h"
#include "samplers/probe/definitions.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

/* A little over the longest recording at the highest rate. */
#define MAX_TICKS (G_GUINT64_CONSTANT (1) << 40)
/* About 1 GB. */
#define MAX_SPANS 30000000
/* A few bytes can stand for a visit to every thread, or for a dump of them all. These keep a
 * damaged trace from taking all time and memory. */
#define MAX_VISITS 300000000
#define MAX_DUMP_FRAMES 2000000
#define MAX_VARIABLES 64
#define MAX_VARIABLE_NAME 64

/* A thread as the ticks go by. */
typedef struct
{
  StkTraceThread about;
  StkTraceSample sample; /* its status is 0 while the thread has none */
  double since;          /* when that sample began */
  guint32 thread;        /* in the profile; STK_NONE until it has a span */
  guint32 clock;         /* likewise in the counters' threads */
  guint32 in_snapshot;   /* likewise in the latest dump */
  gboolean is_live;      /* it is among the reader's `live` */
} Track;

typedef struct
{
  StkTrace *trace;
  int pid;
  StkMode mode;
  StkDefinitions definitions;
  GArray *tracks;
  GHashTable *by_tid; /* the index of a track, plus 1 */
  GArray *live;       /* guint: the tracks that may have a sample */
  double segment_start;
  guint64 run_time;      /* at which the segment began, in microseconds since its run did */
  gboolean in_dump;      /* the segment is a dump that follows samples */
  gboolean has_counters; /* of this run; clocks that come before them tell of an earlier time */
  double after;          /* samples and clocks count from this time */
  double after_clock;    /* the same since 1970; 0 if all count */
  guint64 tick;
  double interval;
  guint n_visits;
  guint n_dump_frames;
  StkDump *snapshot; /* the one that tasks belong to; owned by the trace */
} Reader;

static double
get_time (const Reader *self)
{
  return self->segment_start + (double) self->tick * self->interval;
}

static Track *
read_track (Reader *self, StkCursor *body)
{
  StkTraceThread about = stk_definitions_read_thread (&self->definitions, body);
  guint place = GPOINTER_TO_UINT (g_hash_table_lookup (self->by_tid, GINT_TO_POINTER (about.tid)));
  Track *track;

  if (place == 0)
    {
      g_array_append_vals (
          self->tracks, &(Track){ .thread = STK_NONE, .clock = STK_NONE, .in_snapshot = STK_NONE },
          1);
      place = self->tracks->len;
      g_hash_table_insert (self->by_tid, GINT_TO_POINTER (about.tid), GUINT_TO_POINTER (place));
    }
  track = &g_array_index (self->tracks, Track, place - 1);
  /* A thread that is ending has no name any more. */
  about.name = about.name != NULL ? about.name : track->about.name;
  track->about = about;
  return track;
}

static gboolean
counts (const Reader *self, const Track *track)
{
  const StkStatus *status = stk_profile_status (self->trace->profile, track->sample.status);

  /* Threads of native libraries keep a Python state between their callbacks. */
  if (track->sample.status == 0
      || (track->sample.node == STK_ROOT && !(track->about.flags & STK_THREAD_IS_MAIN)))
    return FALSE;
  if (self->mode == STK_MODE_GIL)
    return (status->flags & STK_SAMPLE_HOLDS_GIL) != 0;
  return self->mode != STK_MODE_CPU || stk_state_is_runnable (status->state);
}

/* Adds the time from the beginning of its sample until now. */
static void
end_span (Reader *self, Track *track)
{
  StkProfile *profile = self->trace->profile;
  double now = get_time (self);
  StkSpan span = { self->after_clock > 0 ? MAX (track->since, self->after) : track->since, now, 0,
                   track->sample.node, track->sample.status };

  track->since = now;
  if (now <= span.start || !counts (self, track))
    return;
  if (track->thread == STK_NONE)
    track->thread = stk_profile_add_thread (profile, 0, track->about.tid, NULL);
  span.weight = (double) (guint64) ((now - span.start) / self->interval + 0.5);
  stk_profile_add_stack (profile, track->thread,
                         (StkStack){ span.node, 0, span.weight, span.status });
  stk_profile_place_span (profile, track->thread, span);
  if (stk_profile_status (profile, span.status)->flags & STK_SAMPLE_TORN)
    self->trace->torn += span.weight;
}

static Track *
get_live_track (const Reader *self, guint place)
{
  return &g_array_index (self->tracks, Track, g_array_index (self->live, guint, place));
}

static void
end_all_spans (Reader *self)
{
  guint n_kept = 0;

  self->n_visits += self->live->len;
  for (guint i = 0; i < self->live->len; i++)
    {
      Track *track = get_live_track (self, i);

      end_span (self, track);
      track->is_live = track->sample.status != 0;
      if (track->is_live)
        g_array_index (self->live, guint, n_kept++) = g_array_index (self->live, guint, i);
    }
  g_array_set_size (self->live, n_kept);
}

static void
set_sample (Reader *self, Track *track, StkTraceSample sample)
{
  guint index = track - &g_array_index (self->tracks, Track, 0);

  end_span (self, track);
  track->sample = sample;
  if (!track->is_live)
    g_array_append_val (self->live, index);
  track->is_live = TRUE;
}

static void
read_start (Reader *self, StkCursor body)
{
  StkCounters *counters = self->trace->counters;
  guint64 values[STK_N_START_VALUES];
  double time = get_time (self);

  for (guint i = 0; i < STK_N_START_VALUES; i++)
    values[i] = stk_cursor_read (&body) & (G_MAXINT64 >> 1);
  end_all_spans (self);
  for (guint i = 0; i < self->live->len; i++)
    get_live_track (self, i)->sample = (StkTraceSample){ 0 };
  self->has_counters &= values[STK_START_TIME] > self->run_time;
  self->run_time = values[STK_START_TIME];
  self->in_dump = values[STK_START_RATE] == 0 && self->trace->rate > 0;
  stk_definitions_forget (&self->definitions);

  if (self->interval == 0)
    {
      self->trace->rate = (int) MIN (values[STK_START_RATE], STK_MAX_RATE);
      self->trace->began = (gint64) values[STK_START_CLOCK] - (gint64) values[STK_START_TIME];
      self->interval = 1.0 / MAX (self->trace->rate, 1);
      self->after = self->after_clock - (double) self->trace->began / G_USEC_PER_SEC;
    }
  /* A later run, as after a lost connection, counts its time from its own beginning. */
  self->segment_start = (double) values[STK_START_TIME] / G_USEC_PER_SEC;
  if (self->segment_start < time - self->interval)
    self->segment_start = MAX (
        time, ((double) values[STK_START_CLOCK] - (double) self->trace->began) / G_USEC_PER_SEC);
  self->tick = 0;
  self->snapshot = NULL;

  counters->cores = (guint) MIN (values[STK_START_CORES], G_MAXINT);
  counters->cpu_quota = (double) values[STK_START_CPU_QUOTA] / 1000;
  counters->forked = (values[STK_START_FLAGS] & STK_START_FORKED) != 0;
  counters->memory_limit = values[STK_START_MEMORY_LIMIT];
  counters->free_threaded = (values[STK_START_FLAGS] & STK_START_FREE_THREADED) != 0;
}

static void
read_tick (Reader *self, StkCursor body)
{
  guint64 skipped = stk_cursor_read (&body) % MAX_TICKS;
  guint64 length = stk_cursor_read (&body) % MAX_TICKS;

  if (skipped > 0)
    {
      end_all_spans (self);
      self->tick += skipped;
      for (guint i = 0; i < self->live->len; i++)
        get_live_track (self, i)->since = get_time (self);
    }
  while (stk_cursor_has_more (&body))
    {
      Track *track = read_track (self, &body);

      set_sample (self, track, stk_definitions_read_sample (&self->definitions, &body));
    }
  self->tick += length;
  self->trace->finished &= length == 0;
}

static void
read_counters (Reader *self, StkCursor body)
{
  StkCounterPoint point = { get_time (self) };

  for (guint i = 0; i < STK_N_COUNTERS; i++)
    point.values[i] = stk_cursor_read (&body);
  self->has_counters = TRUE;
  if (!self->in_dump)
    g_array_append_val (self->trace->counters->points, point);
}

static void
read_clocks (Reader *self, StkCursor body)
{
  GArray *threads = self->trace->counters->threads;

  while (stk_cursor_has_more (&body))
    {
      Track *track = read_track (self, &body);
      double cpu = (double) stk_cursor_read (&body) / G_USEC_PER_SEC;
      double queued = (double) stk_cursor_read (&body) / G_USEC_PER_SEC;
      double runs = (double) stk_cursor_read (&body);
      gboolean is_left_out = self->in_dump
                             || (self->after_clock > 0 && get_time (self) <= self->after);
      StkThreadCounters *thread;

      if (track->clock == STK_NONE)
        {
          track->clock = threads->len;
          g_array_append_vals (threads,
                               &(StkThreadCounters){ track->about.tid, .last_ran = -INFINITY }, 1);
        }
      if (is_left_out)
        continue;
      if (runs > 0)
        g_array_append_vals (
            self->trace->counters->wakes,
            &(StkWakes){ get_time (self), track->about.tid, (guint) MIN (runs, G_MAXINT) }, 1);
      if (!self->has_counters)
        continue;
      thread = &g_array_index (threads, StkThreadCounters, track->clock);
      thread->cpu_seconds += cpu;
      thread->runqueue_seconds += queued;
      thread->runs += runs;
      thread->last_ran = get_time (self);
    }
}

static void
add_frames (Reader *self, GArray *frames, guint32 node)
{
  if (self->n_dump_frames < MAX_DUMP_FRAMES)
    stk_dump_frames_add_stack (frames, self->trace->profile, node);
  self->n_dump_frames += frames->len + 1;
}

static StkDump *
dump_tracks (Reader *self)
{
  StkDump *dump = stk_dump_new (self->pid);

  for (guint i = 0; i < self->tracks->len; i++)
    {
      Track *track = &g_array_index (self->tracks, Track, i);
      const StkStatus *status = stk_profile_status (self->trace->profile, track->sample.status);
      StkDumpThread *thread;

      track->in_snapshot = track->sample.status != 0 ? dump->threads->len : STK_NONE;
      if (track->sample.status == 0)
        continue;
      thread = stk_dump_add_thread (dump, track->about.tid, track->about.name);
      thread->status = stk_dump_intern_status (dump, status);
      thread->flags = track->about.flags;
      thread->active = stk_state_is_runnable (status->state);
      thread->owns_gil = (status->flags & STK_SAMPLE_HOLDS_GIL) != 0;
      add_frames (self, thread->frames, track->sample.node);
    }
  self->n_visits += self->tracks->len;
  return dump;
}

/* The first snapshot moves aside when another comes, or when samples follow it. */
static void
set_dump (Reader *self, StkDump *dump)
{
  StkTrace *trace = self->trace;

  if (trace->start_dump == NULL)
    trace->start_dump = g_steal_pointer (&trace->dump);
  g_clear_pointer (&trace->dump, stk_dump_free);
  trace->dump = dump;
}

static void
read_snapshot (Reader *self, StkCursor body)
{
  StkStatus closed = { .wait = stk_definitions_read_wait (&self->definitions, &body) };
  gboolean has_start = self->trace->dump != NULL || self->tick == 0;

  set_dump (self, self->snapshot = dump_tracks (self));
  self->snapshot->closed = stk_dump_intern_status (self->snapshot, &closed).wait;
  self->trace->finished = self->trace->rate == 0 || self->in_dump || !has_start
                          || self->trace->start_dump != NULL;
}

static void
read_tasks (Reader *self, StkCursor body)
{
  StkTaskKind kind = stk_cursor_read (&body) == STK_TASK_GREENLET ? STK_TASK_GREENLET
                                                                  : STK_TASK_ASYNCIO;
  guint32 node = stk_definitions_read_stack (&self->definitions, &body);
  guint64 flags = stk_cursor_read (&body);
  StkDumpTasks *tasks;

  if (self->snapshot == NULL)
    return;
  tasks = stk_dump_add_tasks (self->snapshot, kind, (guint) (stk_cursor_read (&body) & G_MAXINT));
  tasks->ready = (flags & STK_TASK_READY) != 0;
  tasks->in_lock = (flags & STK_TASK_IN_LOCK) != 0;
  tasks->acquiring = (flags & STK_TASK_ACQUIRING) != 0;
  add_frames (self, tasks->frames, node);
  while (stk_cursor_has_more (&body) && self->n_dump_frames++ < MAX_DUMP_FRAMES)
    {
      const char *name = stk_definitions_read_text (&self->definitions, &body);

      if (name != NULL)
        g_ptr_array_add (tasks->names, g_strdup (name));
    }
}

static void
read_backlog (Reader *self, StkCursor body)
{
  const Track *track = read_track (self, &body);

  if (self->snapshot != NULL && track->in_snapshot < self->snapshot->threads->len)
    g_array_index (self->snapshot->threads, StkDumpThread, track->in_snapshot).backlog =
        (guint) (stk_cursor_read (&body) & G_MAXINT);
}

static void
read_tasks_cut (Reader *self, StkCursor body)
{
  if (self->snapshot != NULL)
    self->snapshot->tasks_cut = TRUE;
}

static void
read_unread_threads (Reader *self, StkCursor body)
{
  StkCounters *counters = self->trace->counters;
  guint count = (guint) (stk_cursor_read (&body) & G_MAXINT);

  counters->n_unread_threads = MAX (counters->n_unread_threads, count);
  if (self->snapshot != NULL)
    self->snapshot->n_unread_threads = count;
}

static gboolean
read_chunk (Reader *self, StkCursor chunk)
{
  static void (*const readers[STK_N_TRACE_RECORDS]) (Reader *, StkCursor) = {
    [STK_TRACE_START] = read_start,
    [STK_TRACE_TICK] = read_tick,
    [STK_TRACE_COUNTERS] = read_counters,
    [STK_TRACE_CLOCKS] = read_clocks,
    [STK_TRACE_SNAPSHOT] = read_snapshot,
    [STK_TRACE_TASKS] = read_tasks,
    [STK_TRACE_BACKLOG] = read_backlog,
    [STK_TRACE_TASKS_CUT] = read_tasks_cut,
    [STK_TRACE_UNREAD_THREADS] = read_unread_threads,
  };
  StkCursor body;
  guint64 type;

  while (stk_cursor_next_record (&chunk, &type, &body))
    {
      if (self->interval == 0 && type != STK_TRACE_START)
        return FALSE;
      if (!stk_definitions_add (&self->definitions, type, body) && type < STK_N_TRACE_RECORDS
          && readers[type] != NULL)
        readers[type](self, body);
      self->trace->too_long = self->trace->profile->n_spans > MAX_SPANS;
      if (self->definitions.damaged || self->trace->too_long || self->n_visits > MAX_VISITS
          || self->n_dump_frames > MAX_DUMP_FRAMES)
        return FALSE;
    }
  return !stk_cursor_has_more (&chunk);
}

static void
finish (Reader *self)
{
  StkTrace *trace = self->trace;

  end_all_spans (self);
  for (guint i = 0; i < self->tracks->len; i++)
    {
      const Track *track = &g_array_index (self->tracks, Track, i);

      if (track->thread == STK_NONE)
        continue;
      stk_profile_thread (trace->profile, track->thread)->flags = track->about.flags;
      if (track->about.name != NULL)
        stk_profile_thread (trace->profile, track->thread)->name = track->about.name;
    }
  if (!trace->finished)
    set_dump (self, dump_tracks (self));
  if (trace->dump->threads->len == 0)
    g_clear_pointer (&trace->dump, stk_dump_free);
  trace->profile->interval = self->interval;
  trace->ended = (double) trace->began / G_USEC_PER_SEC + get_time (self);
}

static StkCursor
open_cursor (GBytes *chunks)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (chunks, &size);

  return (StkCursor){ data, size > 0 ? data + size : data };
}

StkTrace *
stk_trace_read (GBytes *chunks, int pid, StkMode mode)
{
  return stk_trace_read_after (chunks, pid, mode, 0);
}

StkTrace *
stk_trace_read_after (GBytes *chunks, int pid, StkMode mode, double after)
{
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (Track));
  g_autoptr (GHashTable) by_tid = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) live = g_array_new (FALSE, FALSE, sizeof (guint));
  Reader reader = {
    .pid = pid, .mode = mode, .tracks = tracks, .by_tid = by_tid, .live = live, .after_clock = after
  };
  StkCursor rest, chunk;
  StkTrace *self;

  g_return_val_if_fail (chunks != NULL, NULL);

  reader.trace = self = g_new0 (StkTrace, 1);
  self->profile = stk_profile_new (STK_UNIT_SAMPLES);
  self->profile->format = "trace";
  self->counters = stk_counters_new ();
  stk_profile_add_process (self->profile, NULL, pid, -1, NULL);

  stk_definitions_init (&reader.definitions, self->profile);
  for (rest = open_cursor (chunks); !self->damaged && stk_cursor_next_chunk (&rest, &chunk);)
    self->damaged = !read_chunk (&reader, chunk);
  self->cut_off = !self->damaged && stk_cursor_has_more (&rest);
  finish (&reader);
  stk_definitions_clear (&reader.definitions);
  return self;
}

void
stk_trace_free (StkTrace *self)
{
  g_return_if_fail (self != NULL);

  stk_profile_unref (self->profile);
  g_clear_pointer (&self->counters, stk_counters_free);
  g_clear_pointer (&self->start_dump, stk_dump_free);
  g_clear_pointer (&self->dump, stk_dump_free);
  g_free (self);
}

GBytes *
stk_trace_dup_chunks (GBytes *file, const char *name, GError **error)
{
  gsize length = strlen (STK_TRACE_MAGIC);

  g_return_val_if_fail (file != NULL && name != NULL, NULL);

  if (g_bytes_get_size (file) >= length
      && memcmp (g_bytes_get_data (file, NULL), STK_TRACE_MAGIC, length) == 0)
    return g_bytes_new_from_bytes (file, length, g_bytes_get_size (file) - length);
  g_set_error (error, STK_FORMAT_ERROR, STK_FORMAT_ERROR_DAMAGED,
               _ ("“%s” does not begin like a trace of the probe. It is binary, so copy it again "
                  "without converting it, or open it with a newer Stakeout."),
               name);
  return NULL;
}

GStrv
stk_trace_read_variables (GBytes *chunks)
{
  g_return_val_if_fail (chunks != NULL, NULL);

  g_autoptr (GArray) texts = g_array_new (FALSE, TRUE, sizeof (StkCursor));
  GStrv variables = g_new0 (char *, 1);
  StkCursor rest = open_cursor (chunks), chunk, body;
  guint64 type;

  while (stk_cursor_next_chunk (&rest, &chunk))
    while (stk_cursor_next_record (&chunk, &type, &body))
      {
        guint64 id = type == STK_TRACE_VARIABLE ? stk_cursor_read (&body) : 0;

        if (type == STK_TRACE_START)
          g_array_set_size (texts, 0);
        else if (type == STK_TRACE_TEXT)
          g_array_append_val (texts, body);
        else if (id > 0 && id <= texts->len && g_strv_length (variables) < MAX_VARIABLES)
          {
            StkCursor text = g_array_index (texts, StkCursor, id - 1);
            g_autofree char *name = g_strndup ((const char *) text.at,
                                               MIN (text.end - text.at, MAX_VARIABLE_NAME));
            g_autofree char *value = g_strdup_printf ("%" G_GUINT64_FORMAT,
                                                      stk_cursor_read (&body));

            variables = g_environ_setenv (variables, g_strdelimit (name, "=", '_'), value, TRUE);
          }
      }
  return variables;
}

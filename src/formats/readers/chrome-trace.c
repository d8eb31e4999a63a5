/* Chrome's trace events, from torch.profiler, VizTracer and py-spy. */
#include "config.h"

#include "formats/input/calls.h"
#include "formats/input/frames.h"
#include "formats/input/text-table.h"
#include "formats/readers/readers.h"
#include "formats/readers/trace-event.h"

#include <glib/gi18n.h>
#include <string.h>

/* py-spy's trace does not state its rate. This is the default. */
#define SAMPLED_INTERVAL 0.01

typedef struct
{
  gint64 id; /* -1 for a string */
  char *name;
  guint32 index; /* in the profile; STK_NONE until it has data */
} Process;

typedef struct
{
  guint32 process;
  gint64 id;
  char *name;
  StkCalls *calls;
} Thread;

typedef struct
{
  StkReader *reader;
  StkPull *pull;
  StkTraceEvent *event;
  GString *key;
  StkTextTable *frame_keys, *process_keys, *thread_keys;
  GArray *frames, *processes, *threads;
  char *host;
  double rank;
  gboolean is_sampled;
} Trace;

gboolean
stk_is_chrome_trace (StkHead head)
{
  const char *p = head.text + strspn (head.text, " \t\r\n");

  if (stk_head_json_opener (head) == '{')
    return stk_head_has_key (head, "traceEvents");

  /* py-spy writes "[]" when it has no samples. */
  if (head.is_whole && *p == '[' && p[1] == ']' && p[2 + strspn (p + 2, " \t\r\n")] == '\0')
    return TRUE;
  return stk_head_has_key (head, "ph");
}

static guint32
find_process (Trace *trace)
{
  const GString *pid = trace->event->pid;
  guint32 index = stk_text_table_add (trace->process_keys, pid->str, pid->len);

  if (index == trace->processes->len)
    {
      Process process = { stk_trace_id_number (pid), NULL, STK_NONE };

      if (process.id < 0 && *pid->str != '\0')
        process.name = g_strdup (pid->str);
      g_array_append_val (trace->processes, process);
    }
  return index;
}

static Thread *
find_thread (Trace *trace)
{
  const GString *tid = trace->event->tid;
  guint32 process = find_process (trace);
  guint32 index;

  g_string_truncate (trace->key, 0);
  g_string_append_len (trace->key, (const char *) &process, sizeof process);
  g_string_append_len (trace->key, tid->str, tid->len);
  index = stk_text_table_add (trace->thread_keys, trace->key->str, trace->key->len);
  if (index == trace->threads->len)
    {
      Thread thread = { process, stk_trace_id_number (tid), NULL, stk_calls_new (trace->reader) };

      thread.name = g_strdup (thread.id < 0 ? tid->str : "");
      g_array_append_val (trace->threads, thread);
    }
  return &g_array_index (trace->threads, Thread, index);
}

static guint32
add_frame (StkProfile *profile, const StkTraceEvent *event)
{
  static const char *const native[] = { "cpu_op",      "kernel",     "cuda_runtime",
                                        "cuda_driver", "gpu_memcpy", "gpu_memset",
                                        NULL };

  if (g_str_equal (event->category->str, "py-spy"))
    return stk_frames_add (profile, event->name->str, event->file->str, event->line);
  if (g_strv_contains (native, event->category->str))
    return stk_frames_add_symbol (profile, event->name->str, NULL);
  return stk_frames_add_label (profile, event->name->str, FALSE);
}

static guint32
find_frame (Trace *trace)
{
  const StkTraceEvent *event = trace->event;
  guint32 index;

  g_string_truncate (trace->key, 0);
  g_string_append_len (trace->key, event->name->str, event->name->len + 1);
  if (g_str_equal (event->category->str, "py-spy"))
    {
      trace->is_sampled = TRUE;
      g_string_append_len (trace->key, event->file->str, event->file->len);
      g_string_append_len (trace->key, (const char *) &event->line, sizeof event->line);
    }

  index = stk_text_table_add (trace->frame_keys, trace->key->str, trace->key->len);
  if (index == trace->frames->len)
    {
      guint32 frame = add_frame (trace->reader->profile, event);

      g_array_append_val (trace->frames, frame);
    }
  return g_array_index (trace->frames, guint32, index);
}

static void
take_metadata (Trace *trace)
{
  const StkTraceEvent *event = trace->event;
  char **name;

  if (g_str_equal (event->name->str, "thread_name"))
    name = &find_thread (trace)->name;
  else if (g_str_equal (event->name->str, "process_name"))
    {
      guint32 process = find_process (trace);

      name = &g_array_index (trace->processes, Process, process).name;
    }
  else
    return;

  g_free (*name);
  *name = g_strdup (event->given_name->str);
}

static void
take_event (Trace *trace)
{
  const StkTraceEvent *event = trace->event;
  gint64 end;

  /* torch wraps the whole recording in one event of this category. */
  if (trace->reader->error != NULL || g_str_equal (event->category->str, "Trace"))
    return;

  switch (event->phase)
    {
    case 'M':
      take_metadata (trace);
      break;
    case 'B':
      stk_calls_begin (find_thread (trace)->calls, find_frame (trace), event->start);
      break;
    case 'E':
      stk_calls_end (find_thread (trace)->calls,
                     event->name->len > 0 ? find_frame (trace) : STK_NONE, event->start);
      break;
    case 'X':
      if (__builtin_add_overflow (event->start, event->duration, &end))
        end = STK_NO_TIME;
      stk_calls_add (find_thread (trace)->calls, find_frame (trace), event->start, end);
      break;
    case '\0':
      if (event->start != STK_NO_TIME)
        stk_reader_skip (trace->reader, _ ("An event lacks its type."));
      break;
    default:
      break;
    }
}

static gboolean
read_events (Trace *trace)
{
  if (!stk_pull_array (trace->pull))
    return FALSE;
  while (stk_pull_more (trace->pull))
    {
      stk_trace_event_read (trace->event, trace->pull);
      take_event (trace);
    }
  return TRUE;
}

static void
skip_samples (Trace *trace)
{
  if (stk_pull_array (trace->pull))
    while (stk_pull_more (trace->pull))
      {
        stk_reader_leave_out (trace->reader,
                              _ ("Only the events are read, not the list “samples”."));
        stk_pull_skip (trace->pull);
      }
}

static void
read_document (Trace *trace)
{
  gboolean has_events = FALSE;
  const char *key;

  if (stk_pull_peek (trace->pull) == STK_TOKEN_ARRAY)
    {
      stk_pull_allow_open_end (trace->pull);
      read_events (trace);
      return;
    }

  while ((key = stk_pull_key (trace->pull)) != NULL)
    {
      if (g_str_equal (key, "traceEvents"))
        has_events = read_events (trace);
      else if (g_str_equal (key, "samples"))
        skip_samples (trace);
      else if (g_str_equal (key, "host_name"))
        stk_pull_copy (trace->pull, &trace->host);
      else if (g_str_equal (key, "distributedInfo"))
        trace->rank = stk_pull_member_double (trace->pull, "rank", -1);
      else
        stk_pull_skip (trace->pull);
    }
  if (!has_events)
    stk_reader_stop_missing (trace->reader, "traceEvents");
}

static guint32
add_thread (Trace *trace, const Thread *thread)
{
  StkProfile *profile = trace->reader->profile;
  Process *process = &g_array_index (trace->processes, Process, thread->process);

  /* A rank's GPUs appear as further processes, after its own. */
  if (process->index == STK_NONE)
    process->index = stk_profile_add_process (
        profile, trace->host, process->id <= G_MAXINT ? process->id : -1,
        profile->processes->len == 0 && trace->rank >= 0 && trace->rank <= G_MAXINT
            ? (int) trace->rank
            : -1,
        process->name);
  return stk_profile_add_thread (profile, process->index, thread->id, thread->name);
}

static void
build (Trace *trace)
{
  StkNesting nesting = { .origin = G_MAXINT64, .per_unit = 1e9, .counted = !trace->is_sampled };
  const Thread *threads = (const Thread *) trace->threads->data;

  for (guint i = 0; i < trace->threads->len; i++)
    nesting.origin = MIN (nesting.origin, stk_calls_get_start (threads[i].calls));
  for (guint i = 0; i < trace->threads->len; i++)
    if (stk_calls_get_start (threads[i].calls) != G_MAXINT64)
      stk_calls_nest (threads[i].calls, add_thread (trace, &threads[i]), &nesting);

  trace->reader->profile->unit = STK_UNIT_SECONDS;
  trace->reader->profile->interval = trace->is_sampled ? SAMPLED_INTERVAL : 0;
  stk_nesting_warn (&nesting, trace->reader);
}

static void
clear_process (gpointer data)
{
  g_free (((Process *) data)->name);
}

static void
clear_thread (gpointer data)
{
  Thread *thread = data;

  g_free (thread->name);
  stk_calls_free (thread->calls);
}

void
stk_read_chrome_trace (StkReader *reader)
{
  g_autoptr (StkPull) pull = stk_pull_new (reader);
  g_autoptr (StkTraceEvent) event = stk_trace_event_new ();
  g_autoptr (GString) key = g_string_new (NULL);
  g_autoptr (StkTextTable) frame_keys = stk_text_table_new ();
  g_autoptr (StkTextTable) process_keys = stk_text_table_new ();
  g_autoptr (StkTextTable) thread_keys = stk_text_table_new ();
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) processes = g_array_new (FALSE, FALSE, sizeof (Process));
  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (Thread));
  Trace trace = { reader,      pull,   event,     key,     frame_keys, process_keys,
                  thread_keys, frames, processes, threads, .rank = -1 };

  g_array_set_clear_func (processes, clear_process);
  g_array_set_clear_func (threads, clear_thread);
  read_document (&trace);
  stk_pull_finish (pull);
  build (&trace);
  g_free (trace.host);
}

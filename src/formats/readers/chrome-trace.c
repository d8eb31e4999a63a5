/* Chrome's trace events, from torch.profiler, VizTracer and py-spy. */
#include "config.h"

#include "base/statistics.h"
#include "formats/input/calls.h"
#include "formats/input/frames.h"
#include "formats/input/text-table.h"
#include "formats/limits.h"
#include "formats/readers/readers.h"
#include "formats/readers/torch.h"

#include <glib/gi18n.h>
#include <string.h>

/* py-spy's trace does not state its rate. This is the default. */
#define SAMPLED_INTERVAL 0.01

/* After this many events, their number in the whole file is predicted. */
#define PREDICT_AFTER 1000000

typedef struct
{
  gint64 id; /* -1 for a string */
  char *name;
  guint32 index;   /* in the profile; STK_NONE until it has data */
  char *label;     /* torch's "CPU" or "GPU 0" */
  GArray *kernels; /* StkInterval; NULL unless it is a GPU */
  GArray *steps;   /* their seconds; may be NULL */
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
  StkInterval whole;
  guint64 n_events;
  gulong n_bad_arguments;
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
      stk_reader_reserve (trace->reader, STK_COST_THREAD + 2 * pid->len);
      g_array_append_val (trace->processes, process);
    }
  return index;
}

static Process *
get_process (const Trace *trace, guint32 index)
{
  return &g_array_index (trace->processes, Process, index);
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
      stk_reader_reserve (trace->reader, STK_COST_THREAD + 2 * tid->len);
      g_array_append_val (trace->threads, thread);
    }
  return &g_array_index (trace->threads, Thread, index);
}

/* torch names a method by its object: "<built-in method item of Tensor object at 0x7f10>". */
static guint32
add_native_frame (StkProfile *profile, const char *name)
{
  const char *address = g_str_has_prefix (name, "<built-in ") ? strstr (name, " at 0x") : NULL;
  g_autofree char *shorter = address != NULL
                                 ? g_strdup_printf ("%.*s>", (int) (address - name), name)
                                 : NULL;

  return stk_frames_add_symbol (profile, shorter != NULL ? shorter : name, NULL);
}

static guint32
add_frame (StkProfile *profile, const StkTraceEvent *event)
{
  const char *name = event->name->str;
  StkTorchKind kind = stk_torch_classify (event);

  if (kind == STK_TORCH_STEP)
    return STK_NONE;
  if (g_str_equal (event->category->str, "py-spy"))
    return stk_frames_add (profile, name, event->file->str, event->line);
  /* VizTracer gives every function but the built-in ones a place: "posix.read". */
  if (kind != STK_TORCH_OTHER
      || (g_ascii_strcasecmp (event->category->str, "fee") == 0 && strpbrk (name, " (") == NULL
          && strchr (name, '.') != NULL))
    return add_native_frame (profile, name);
  return stk_frames_add_label (profile, name, FALSE);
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

      stk_reader_reserve (trace->reader, STK_COST_TEXT + trace->key->len);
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
    name = &get_process (trace, find_process (trace))->name;
  else if (g_str_equal (event->name->str, "process_labels"))
    name = &get_process (trace, find_process (trace))->label;
  else
    return;

  g_free (*name);
  *name = g_strdup (event->given_name->str);
  stk_reader_reserve (trace->reader, event->given_name->len);
}

static void
take_call (Trace *trace)
{
  const StkTraceEvent *event = trace->event;
  StkTorchKind kind = stk_torch_classify (event);
  StkInterval time = { event->start };
  const Thread *thread;
  Process *process;

  if (kind == STK_TORCH_COVER)
    return;
  if (__builtin_add_overflow (event->start, event->duration, &time.end))
    time.end = STK_NO_TIME;
  thread = find_thread (trace);
  stk_calls_add (thread->calls, find_frame (trace), time.start, time.end);
  if (time.start < -STK_MAX_TIME || time.end > STK_MAX_TIME || time.end < time.start)
    return;

  trace->whole = (StkInterval){ MIN (trace->whole.start, time.start),
                                MAX (trace->whole.end, time.end) };
  process = get_process (trace, thread->process);
  if (kind == STK_TORCH_KERNEL && stk_reader_reserve (trace->reader, 2 * STK_COST_NUMBER))
    {
      if (process->kernels == NULL)
        process->kernels = g_array_new (FALSE, FALSE, sizeof (StkInterval));
      g_array_append_val (process->kernels, time);
    }
  else if (kind == STK_TORCH_STEP && stk_reader_reserve (trace->reader, STK_COST_NUMBER))
    {
      if (process->steps == NULL)
        process->steps = g_array_new (FALSE, FALSE, sizeof (double));
      g_array_append_vals (process->steps, &(double){ event->duration / 1e9 }, 1);
    }
}

static void
take_event (Trace *trace)
{
  const StkTraceEvent *event = trace->event;

  if (event->phase != '\0' && strchr ("BEX", event->phase) != NULL
      && ++trace->n_events == PREDICT_AFTER)
    stk_reader_predict_events (trace->reader, trace->n_events);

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
      take_call (trace);
      break;
    case '\0':
      if (event->start != STK_NO_TIME)
        stk_reader_skip (trace->reader, _ ("An event lacks its type."));
      break;
    default:
      break;
    }
}

/* torch writes "inf", nothing at all or unescaped text as values in "args", which comes last. */
static gboolean
recover (Trace *trace, const char *opening)
{
  const StkTraceEvent *event = trace->event;

  if (!stk_pull_is_invalid (trace->pull) || !stk_pull_resume (trace->pull, opening))
    return FALSE;
  if (event->has_arguments && event->start != STK_NO_TIME && event->tid->len > 0)
    {
      trace->n_bad_arguments++;
      take_event (trace);
    }
  else
    stk_reader_skip (trace->reader, _ ("This is not valid JSON."));
  return TRUE;
}

static gboolean
read_events (Trace *trace, const char *opening)
{
  if (!stk_pull_array (trace->pull))
    return FALSE;
  do
    {
      while (stk_pull_more (trace->pull))
        {
          stk_trace_event_read (trace->event, trace->pull);
          if (trace->reader->error != NULL)
            break;
          take_event (trace);
          trace->event->has_arguments = FALSE;
        }
    }
  while (recover (trace, opening));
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
      read_events (trace, "[");
      return;
    }

  while ((key = stk_pull_key (trace->pull)) != NULL)
    {
      if (g_str_equal (key, "traceEvents"))
        has_events = read_events (trace, "{\"\":[");
      else if (g_str_equal (key, "traceName") && has_events)
        {
          /* This is torch's last member, and a path without escapes. */
          stk_pull_skip (trace->pull);
          if (stk_pull_is_invalid (trace->pull))
            {
              g_clear_error (&trace->reader->error);
              return;
            }
        }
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

/* A GPU's "pid" is its number. */
static guint32
add_gpu (Trace *trace, Process *gpu, int rank)
{
  StkProfile *profile = trace->reader->profile;
  g_autoptr (GString) label = g_string_new (gpu->label);
  guint32 index;

  if (!g_str_has_prefix (label->str, "GPU"))
    g_string_printf (label, "GPU %" G_GINT64_FORMAT, MAX (gpu->id, 0));
  if (rank >= 0)
    g_string_append_printf (label, " (rank %d)", rank);
  index = stk_profile_add_process (profile, trace->host, -1, -1, label->str);
  stk_profile_process (profile, index)->gpu = (StkGpuUse){
    stk_intervals_measure (gpu->kernels) / 1e9, (trace->whole.end - trace->whole.start) / 1e9
  };
  return index;
}

static guint32
add_process (Trace *trace, Process *process)
{
  StkProfile *profile = trace->reader->profile;
  int rank = trace->rank >= 0 && trace->rank <= G_MAXINT ? (int) trace->rank : -1;
  guint32 index;

  if (process->kernels != NULL)
    return add_gpu (trace, process, rank);

  index = stk_profile_add_process (profile, trace->host, process->id <= G_MAXINT ? process->id : -1,
                                   profile->processes->len == 0 ? rank : -1, process->name);
  if (process->steps != NULL)
    stk_profile_process (profile, index)->step_seconds = stk_quantile (
        (double *) process->steps->data, process->steps->len, 0.5);
  return index;
}

static void
add_threads (Trace *trace, StkNesting *nesting, gboolean of_gpus)
{
  for (guint i = 0; i < trace->threads->len && stk_reader_check_memory (trace->reader); i++)
    {
      const Thread *thread = &g_array_index (trace->threads, Thread, i);
      Process *process = get_process (trace, thread->process);

      if (stk_calls_get_start (thread->calls) == G_MAXINT64
          || (process->kernels != NULL) != of_gpus)
        continue;
      if (process->index == STK_NONE)
        process->index = add_process (trace, process);
      stk_calls_nest (
          thread->calls,
          stk_profile_add_thread (trace->reader->profile, process->index, thread->id, thread->name),
          nesting);
    }
}

static void
build (Trace *trace, gulong n_mended)
{
  StkNesting nesting = { .origin = G_MAXINT64, .per_unit = 1e9, .counted = !trace->is_sampled };
  const Thread *threads = (const Thread *) trace->threads->data;

  for (guint i = 0; i < trace->threads->len; i++)
    nesting.origin = MIN (nesting.origin, stk_calls_get_start (threads[i].calls));
  add_threads (trace, &nesting, FALSE);
  add_threads (trace, &nesting, TRUE);

  trace->reader->profile->unit = STK_UNIT_SECONDS;
  trace->reader->profile->interval = trace->is_sampled ? SAMPLED_INTERVAL : 0;
  stk_nesting_warn (&nesting, trace->reader);
  if (n_mended > 0)
    stk_reader_warn (trace->reader,
                     ngettext ("%lu event was not valid JSON, and was mended.",
                               "%lu events were not valid JSON, and were mended.", n_mended),
                     n_mended);
}

static void
clear_process (gpointer data)
{
  Process *process = data;

  g_free (process->name);
  g_free (process->label);
  g_clear_pointer (&process->kernels, g_array_unref);
  g_clear_pointer (&process->steps, g_array_unref);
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
  Trace trace = { reader,     pull,         event,       key,
                  frame_keys, process_keys, thread_keys, frames,
                  processes,  threads,      .rank = -1,  .whole = { G_MAXINT64, G_MININT64 } };
  StkTorchMender mender = { reader->feed };

  g_array_set_clear_func (processes, clear_process);
  g_array_set_clear_func (threads, clear_thread);
  stk_pull_set_mender (pull, stk_torch_mend_names, &mender);
  read_document (&trace);
  stk_pull_finish (pull);
  build (&trace, mender.n_mended + trace.n_bad_arguments);
  g_free (trace.host);
}

/* Plays one trace to a watch's history and lookout, as that of many ranks and as fast as it can.
 * Prints the trace's seconds and the number of episodes. Usage: replay-watch TRACE RANKS */
#include "analysis/episodes/lookout.h"
#include "record/bookkeeping.h"
#include "record/watch/history.h"
#include "samplers/probe/records.h"
#include "samplers/probe/trace.h"

#include <stdio.h>

#define HISTORY_SECONDS 180
#define STALL_SECONDS 60
#define LOOK_SECONDS 2

static GBytes *
load_chunks (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, NULL);

  return stk_trace_dup_chunks (bytes, path, NULL);
}

static StkHistory *
new_history (const StkTrace *trace, GPtrArray *ranks, int n_ranks)
{
  StkRecordingInfo *recording = stk_recording_info_begin (
      "watch", "replay", &(StkRecordOptions){ .rate = trace->rate, .mode = STK_MODE_WALL });
  StkHistory *history;

  g_date_time_unref (recording->started);
  recording->started = g_date_time_new_from_unix_utc (trace->began / G_USEC_PER_SEC);
  history = stk_history_new (recording, HISTORY_SECONDS);
  for (int i = 0; i < n_ranks; i++)
    {
      StkProcess *rank = stk_process_new ("host", 1000 + i);

      rank->role = STK_ROLE_RANK;
      rank->rank = i;
      stk_history_set_process (history, rank, 0);
      g_ptr_array_add (ranks, rank);
    }
  return history;
}

int
main (int argc, char **argv)
{
  g_autoptr (GBytes) chunks = load_chunks (argv[1]);
  g_autoptr (StkTrace) trace = stk_trace_read (chunks, -1, STK_MODE_WALL);
  g_autoptr (GPtrArray) ranks = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_process_unref);
  g_autoptr (StkHistory)
      history = new_history (trace, ranks, (int) g_ascii_strtoll (argv[2], NULL, 10));
  g_autoptr (StkLookout)
      lookout = stk_lookout_new (stk_history_get_past (history), STALL_SECONDS, HISTORY_SECONDS);
  const guint8 *first = g_bytes_get_data (chunks, NULL);
  StkCursor rest = { first, first + g_bytes_get_size (chunks) }, body;
  double now = 0, looked = 0;
  guint n_episodes = 0;

  for (const guint8 *at = first; stk_cursor_next_chunk (&rest, &body); at = rest.at)
    {
      g_autoptr (GBytes) chunk = g_bytes_new_static (at, rest.at - at);
      g_autoptr (GBytes) so_far = g_bytes_new_static (first, rest.at - first);
      g_autoptr (StkTrace) timed = stk_trace_read (so_far, -1, STK_MODE_WALL);
      g_autoptr (GArray) alarms = NULL;

      now = timed->ended - (double) (trace->began - trace->began % G_USEC_PER_SEC) / G_USEC_PER_SEC;
      for (guint i = 0; i < ranks->len; i++)
        stk_history_append (history, ranks->pdata[i], chunk, now);
      if (now < looked + LOOK_SECONDS && stk_cursor_has_more (&rest))
        continue;
      alarms = stk_lookout_look (lookout, looked = now, !stk_cursor_has_more (&rest));
      n_episodes += alarms->len;
    }
  printf ("%.1f %u\n", now, n_episodes);
  return 0;
}

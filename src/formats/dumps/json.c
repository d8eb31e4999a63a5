#include "config.h"

#include "formats/dumps/json.h"

#include "formats/input/frames.h"
#include "formats/input/json-pull.h"
#include "formats/input/preamble.h"
#include "formats/limits.h"

#include <glib/gi18n.h>
#include <string.h>

#define BLANKS " \t\r\n"

/* The start of an array of objects among the first lines, or NULL. Lines of logs start with "[". */
static const char *
find_document (const char *text)
{
  const char *start = stk_preamble_find_end (text, "[");
  char next = start != NULL ? start[1 + strspn (start + 1, BLANKS)] : '\0';

  return next == '{' || next == ']' ? start : NULL;
}

gboolean
stk_is_dump_json (StkHead head)
{
  return stk_head_json_opener (head) == '[' && find_document (head.text) != NULL
         && stk_head_has_key (head, "frames")
         && (stk_head_has_key (head, "thread_id") || stk_head_has_key (head, "owns_gil"));
}

/* Members come in any order, so a thread and a frame are added first and filled in after. */
static void
replace_text (StkPull *pull, char **text)
{
  g_autofree char *value = NULL;

  stk_pull_copy (pull, &value);
  if (value != NULL)
    {
      g_free (*text);
      *text = g_utf8_make_valid (value, -1);
    }
}

static void
read_local (StkPull *pull, StkDumpFrame *frame)
{
  g_autofree char *name = g_strdup ("");
  g_autofree char *value = NULL;
  gboolean is_argument = FALSE;
  const char *key;

  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "name"))
        replace_text (pull, &name);
      else if (g_str_equal (key, "repr"))
        replace_text (pull, &value);
      else if (g_str_equal (key, "arg"))
        is_argument = stk_pull_boolean (pull);
      else
        stk_pull_skip (pull);
    }
  stk_dump_add_local (frame, name, value, is_argument);
}

static void
read_frame (StkReader *reader, StkPull *pull, StkDumpThread *thread)
{
  StkDumpFrame *frame = stk_dump_add_frame (thread, "", "", NULL, 0, FALSE);
  gboolean has_module = FALSE;
  const char *key;

  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "name"))
        replace_text (pull, &frame->name);
      else if (g_str_equal (key, "filename"))
        replace_text (pull, &frame->file);
      else if (g_str_equal (key, "short_filename"))
        replace_text (pull, &frame->short_file);
      else if (g_str_equal (key, "line"))
        frame->line = stk_frames_line (stk_pull_integer (pull, 0));
      else if (g_str_equal (key, "module"))
        has_module = stk_pull_string (pull) != NULL;
      else if (!g_str_equal (key, "locals"))
        stk_pull_skip (pull);
      else if (stk_pull_array (pull))
        while (stk_pull_more (pull) && stk_reader_reserve (reader, STK_COST_DUMP_ITEM))
          read_local (pull, frame);
    }
  frame->native = has_module;
  stk_dump_frame_set_label (frame, frame->name);
}

/* A dump that holds one thread, or NULL. */
static StkDump *
read_thread (StkReader *reader, StkPull *pull)
{
  g_autoptr (StkDump) dump = stk_dump_new (-1);
  StkDumpThread *thread = stk_dump_add_thread (dump, -1, NULL);
  gboolean has_frames = FALSE;
  const char *key;

  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "pid"))
        {
          gint64 pid = stk_pull_integer (pull, -1);

          dump->pid = pid >= 0 && pid <= G_MAXINT ? pid : -1;
        }
      else if (g_str_equal (key, "os_thread_id"))
        thread->tid = stk_pull_integer (pull, -1);
      else if (g_str_equal (key, "thread_name"))
        replace_text (pull, &thread->name);
      else if (g_str_equal (key, "active"))
        thread->active = stk_pull_boolean (pull);
      else if (g_str_equal (key, "owns_gil"))
        thread->owns_gil = stk_pull_boolean (pull);
      else if (!g_str_equal (key, "frames"))
        stk_pull_skip (pull);
      else if (stk_pull_array (pull))
        for (has_frames = TRUE; stk_pull_more (pull)
                                && stk_reader_check_depth (reader, thread->frames->len + 1)
                                && stk_reader_reserve (reader, STK_COST_DUMP_ITEM);)
          read_frame (reader, pull, thread);
    }

  if (reader->error == NULL && !has_frames)
    stk_reader_skip (reader, _ ("A thread lacks its frames."));
  return reader->error == NULL && has_frames ? g_steal_pointer (&dump) : NULL;
}

static void
read_document (StkReader *reader, StkDumpSeries *series)
{
  g_autoptr (StkPull) pull = stk_pull_new (reader);
  gint64 pid = G_MININT64;

  if (stk_pull_array (pull))
    while (stk_pull_more (pull) && stk_reader_reserve (reader, STK_COST_THREAD))
      {
        g_autoptr (StkDump) single = read_thread (reader, pull);

        if (single == NULL)
          continue;
        if (single->pid != pid)
          stk_dump_series_begin (series, single->pid);
        pid = single->pid;
        stk_dump_series_take (series, single, NULL, STK_THREAD_IS_PLAIN | STK_THREAD_BELONGS_HERE);
      }
}

gboolean
stk_read_dump_json (StkReader *reader, StkDumpSeries *series)
{
  const gsize look_ahead = 4096;
  gboolean found = FALSE;

  while (reader->error == NULL)
    {
      const char *text = stk_head_peek (reader, look_ahead).text;
      const char *start = find_document (text);

      if (start == NULL)
        break;
      stk_feed_consume (reader->feed, start - text);
      read_document (reader, series);
      found = TRUE;
    }
  return found;
}

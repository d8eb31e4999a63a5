/* `py-spy dump --json`: an array of threads. */
#include "config.h"

#include "formats/input/frames.h"
#include "formats/input/json-pull.h"
#include "formats/readers/dump.h"

#include <glib/gi18n.h>

gboolean
stk_is_dump_json (StkHead head)
{
  return stk_head_json_opener (head) == '[' && stk_head_has_key (head, "frames")
         && (stk_head_has_key (head, "thread_id") || stk_head_has_key (head, "owns_gil"));
}

/* Members come in any order, so a thread and a frame are added first and filled in after. */
static void
replace_text (StkPull *pull, char **text)
{
  const char *value = stk_pull_string (pull);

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
read_frame (StkPull *pull, StkDumpThread *thread)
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
        while (stk_pull_more (pull))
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
        for (has_frames = TRUE;
             stk_pull_more (pull) && stk_reader_check_depth (reader, thread->frames->len + 1);)
          read_frame (pull, thread);
    }

  if (reader->error == NULL && !has_frames)
    stk_reader_skip (reader, _ ("A thread lacks its frames."));
  return reader->error == NULL && has_frames ? g_steal_pointer (&dump) : NULL;
}

/* Moves the one thread of `single` to the end of `dump`. */
static void
move_thread (StkDump *dump, StkDump *single)
{
  StkDumpThread *from = &g_array_index (single->threads, StkDumpThread, 0);
  StkDumpThread *to = stk_dump_add_thread (dump, -1, NULL);
  StkDumpThread empty = *to;

  *to = *from;
  *from = empty;
}

void
stk_read_dump_json (StkReader *reader, GPtrArray *dumps)
{
  g_autoptr (StkPull) pull = stk_pull_new (reader);
  StkDump *last = NULL;

  if (stk_pull_array (pull))
    while (stk_pull_more (pull))
      {
        g_autoptr (StkDump) single = read_thread (reader, pull);

        if (single == NULL)
          continue;
        if (last != NULL && last->pid == single->pid)
          move_thread (last, single);
        else
          g_ptr_array_add (dumps, last = g_steal_pointer (&single));
      }
  stk_pull_finish (pull);
}

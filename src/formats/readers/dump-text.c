/* `py-spy dump` as it prints to a terminal:
 *
 *   Process 12: python train.py
 *   Thread 12 (active+gil): "MainThread"
 *       step (train.py:7)
 *           Arguments:
 *               batch: 3
 */
#include "config.h"

#include "formats/input/frames.h"
#include "formats/input/labels.h"
#include "formats/readers/dump.h"

#include <glib/gi18n.h>
#include <string.h>

#define THREAD_LINE "^\\s*Thread (0x[[:xdigit:]]+|\\d+)(?: \\(([a-z+]+)\\))?(?:: \"(.*)\")?$"

typedef struct
{
  StkReader *reader;
  GPtrArray *dumps;
  GRegex *thread_line;
  StkDump *dump;
  StkDumpThread *thread;
  StkDumpFrame *frame;
  gboolean in_arguments;
  gboolean in_locals;
  gsize locals_indent; /* of the heading above them */
} Parser;

gboolean
stk_is_dump_text (StkHead head)
{
  g_auto (GStrv) lines = stk_head_lines (head);

  for (guint i = 0; lines[i] != NULL; i++)
    if (g_str_has_prefix (g_strchug (lines[i]), "Thread ")
        && g_regex_match_simple (THREAD_LINE, lines[i], G_REGEX_RAW, 0)
        && strpbrk (lines[i], "(:") != NULL)
      return TRUE;
  return FALSE;
}

static void
start_process (Parser *parser, gint64 pid)
{
  parser->dump = stk_dump_new (pid <= G_MAXINT ? pid : -1);
  parser->thread = NULL;
  g_ptr_array_add (parser->dumps, parser->dump);
}

static gboolean
read_thread (Parser *parser, const char *line)
{
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *id = NULL;
  g_autofree char *state = NULL;
  g_autofree char *name = NULL;

  if (!g_str_has_prefix (line, "Thread ") || !g_regex_match (parser->thread_line, line, 0, &match))
    return FALSE;

  id = g_match_info_fetch (match, 1);
  state = g_match_info_fetch (match, 2);
  name = g_match_info_get_match_count (match) > 3 ? g_match_info_fetch (match, 3) : NULL;
  if (parser->dump == NULL)
    start_process (parser, -1);

  /* An id in hex is Python's, not the kernel's. */
  parser->thread = stk_dump_add_thread (
      parser->dump, g_str_has_prefix (id, "0x") ? -1 : stk_labels_parse_id (id), name);
  parser->thread->active = state != NULL && g_str_has_prefix (state, "active");
  parser->thread->owns_gil = state != NULL && g_str_has_suffix (state, "gil");
  parser->frame = NULL;
  return TRUE;
}

static void
read_frame (Parser *parser, char *line)
{
  char *file = stk_frames_cut_parentheses (line);
  guint32 number;

  if (file == NULL)
    {
      stk_reader_skip (parser->reader, _ ("This line is not a frame."));
      return;
    }
  number = stk_frames_cut_line (file);
  if (stk_reader_check_depth (parser->reader, parser->thread->frames->len + 1))
    parser->frame = stk_dump_add_frame (parser->thread, line, file, NULL, number,
                                        stk_frames_is_native (line, file, number));
}

/* A value may go on over several lines, with any indentation. Only its first line is kept. */
static gboolean
read_local (Parser *parser, char *line, gsize indent)
{
  char *colon = strstr (line, ": ");

  if (parser->frame != NULL && (g_str_equal (line, "Arguments:") || g_str_equal (line, "Locals:")))
    {
      parser->in_locals = TRUE;
      parser->in_arguments = *line == 'A';
      parser->locals_indent = indent;
      return TRUE;
    }
  if (!parser->in_locals || parser->frame == NULL)
    return FALSE;
  if (indent < parser->locals_indent)
    return indent == 0 || !g_str_has_suffix (line, ")");

  if (colon != NULL)
    {
      *colon = '\0';
      stk_dump_add_local (parser->frame, line, colon + 2, parser->in_arguments);
    }
  return TRUE;
}

static void
read_line (Parser *parser, char *line)
{
  gsize indent = strspn (line, " \t");

  line += indent;
  if (*line == '\0' || *line == '#' || read_thread (parser, line))
    return;

  if (g_str_has_prefix (line, "Process ") && g_ascii_isdigit (line[strlen ("Process ")]))
    start_process (parser, stk_labels_parse_id (line + strlen ("Process ")));
  else if (parser->thread != NULL && !read_local (parser, line, indent))
    {
      parser->in_locals = FALSE;
      read_frame (parser, line);
    }
}

void
stk_read_dump_text (StkReader *reader, GPtrArray *dumps)
{
  g_autoptr (GRegex) thread_line = g_regex_new (THREAD_LINE, G_REGEX_RAW, 0, NULL);
  Parser parser = { reader, dumps, thread_line };
  char *line;

  while ((line = stk_reader_line (reader, NULL)) != NULL)
    read_line (&parser, line);
}

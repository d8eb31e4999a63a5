/* Austin's text output: one line for each sample, `P12;T0:12;file:name:line;... microseconds`. */
#include "config.h"

#include "formats/input/frames.h"
#include "formats/readers/readers.h"
#include "formats/readers/stack-line.h"

#include <glib/gi18n.h>
#include <string.h>

static gboolean
is_binary (StkHead head)
{
  return g_str_has_prefix (head.text, "MOJ") && head.text[3] > 0 && head.text[3] < '\t';
}

static gboolean
is_sample (const char *line)
{
  /* Austin 1 names no process. */
  if (g_str_has_prefix (line, "Thread "))
    return strstr (line, ");L") != NULL;
  return line[0] == 'P' && g_ascii_isdigit (line[1])
         && g_str_has_prefix (line + 1 + strspn (line + 1, "0123456789"), ";T");
}

gboolean
stk_is_austin (StkHead head)
{
  g_auto (GStrv) lines = stk_head_lines (head);

  for (guint i = 0; lines[i] != NULL; i++)
    if (is_sample (lines[i]))
      return TRUE;
  return g_str_has_prefix (head.text, "# austin:") || is_binary (head);
}

static StkLabel
parse_label (StkLabels *labels, StkProfile *profile, char *text)
{
  char *colon = strrchr (text, ':');
  guint32 line;

  if (text[0] == 'P' && g_ascii_isdigit (text[1]) && colon == NULL)
    return stk_labels_add_mark (labels, STK_LABEL_PROCESS, stk_labels_parse_id (text + 1), NULL);

  /* "T0:12" names the interpreter and the thread. Old versions give only a thread, in hex. */
  if (text[0] == 'T' && g_ascii_isxdigit (text[1])
      && text[1 + strspn (text + 1, "0123456789abcdef:")] == '\0' && colon == strchr (text, ':'))
    {
      const char *id = colon != NULL ? colon + 1 : text + 1;

      if (id[strspn (id, "0123456789")] == '\0')
        return stk_labels_add_mark (labels, STK_LABEL_THREAD, stk_labels_parse_id (id), NULL);
      return stk_labels_add_mark (labels, STK_LABEL_THREAD, -1, id);
    }

  if (g_str_has_prefix (text, "Thread ") && colon == NULL)
    return stk_labels_add_mark (labels, STK_LABEL_THREAD, -1, text + strlen ("Thread "));

  /* Austin 1 and 2 write `name (file);L9`. */
  if (text[0] == 'L' && text[1] != '\0' && text[1 + strspn (text + 1, "-0123456789")] == '\0')
    return (StkLabel){ STK_LABEL_LINE, stk_frames_line (stk_labels_parse_id (text + 1)) };
  if (g_str_has_suffix (text, ")"))
    return stk_labels_parse_common (labels, profile, text);

  /* ":INVALID:" and ":GC:" have a name only. */
  line = stk_frames_cut_line (text);
  if (*text == ':' && g_str_has_suffix (text + 1, ":"))
    text[strlen (text) - 1] = '\0';
  colon = strrchr (text, ':');
  if (colon == NULL)
    return stk_labels_parse_common (labels, profile, text);
  *colon = '\0';
  return (StkLabel){ STK_LABEL_FRAME, stk_frames_add (profile, colon + 1, text, line) };
}

static void
read_comment (StkReader *reader, const char *line)
{
  double interval;

  if (g_str_equal (line, "# mode: memory"))
    stk_reader_stop (reader, STK_FORMAT_ERROR_UNSUPPORTED,
                     _ ("This Austin profile measures memory, not time. Record it without “-m”."));
  else if (g_str_has_prefix (line, "# interval: ")
           && stk_stack_line_parse_count (line + strlen ("# interval: "), "", &interval))
    reader->profile->interval = interval / 1e6;
}

/* In "full" mode, Austin 1 and 2 write the time, then two amounts of memory, with blanks between.
 */
static const char *
find_time (const char *line, gsize length)
{
  const char *last = stk_stack_line_find_figure (line, length), *figure = last;

  for (guint i = 0; i < 2; i++)
    {
      figure = figure > line ? stk_stack_line_find_figure (line, figure - 1 - line) : line;
      if (figure == line || figure[strspn (figure, "-0123456789")] != ' ')
        return last;
    }
  return figure;
}

/* A sample's figure is the time since the thread's last one. */
static void
add_sample (StkReader *reader, guint32 thread, guint32 node, double seconds)
{
  StkProfile *profile = reader->profile;
  double now = stk_profile_thread (profile, thread)->total;

  if (reader->options.skip_order)
    stk_profile_add_weight (profile, thread, node, seconds, 0);
  else
    stk_profile_add_span (profile, thread, node, now, now + seconds, seconds);
}

void
stk_read_austin (StkReader *reader)
{
  g_autoptr (StkLabels) labels = stk_labels_new (reader, parse_label);
  gsize length;
  char *line;

  if (is_binary (stk_head_peek (reader, 4)))
    stk_reader_stop (reader, STK_FORMAT_ERROR_UNSUPPORTED,
                     _ ("This is Austin’s binary format. Convert it with “mojo2austin” first."));

  reader->profile->unit = STK_UNIT_SECONDS;
  reader->profile->caveats |= STK_CAVEAT_APPROXIMATE_TIME;
  while ((line = stk_reader_line (reader, &length)) != NULL)
    {
      const char *figure = find_time (line, length);
      double microseconds;
      StkPath path;

      if (*line == '#' || length == 0)
        read_comment (reader, line);
      else if (!is_sample (line) && reader->profile->threads->len == 0)
        stk_reader_warn_title (reader);
      /* In "full" mode, idleness and memory follow the time after commas. */
      else if (!is_sample (line) || !stk_stack_line_parse_count (figure, ", ", &microseconds))
        stk_reader_skip (reader, _ ("This line is not a sample with a time."));
      else if (stk_stack_line_follow (reader, labels, line, figure, &path))
        add_sample (reader, stk_labels_get_thread (labels, path), path.node, microseconds / 1e6);
    }
  stk_reader_warn_if_unended (reader);
}

/* Collapsed stacks: `root;...;leaf count`, from py-spy's `raw`, stackcollapse and inferno. */
#include "config.h"

#include "formats/input/line-regex.h"
#include "formats/input/preamble.h"
#include "formats/input/units.h"
#include "formats/readers/readers.h"
#include "formats/readers/stack-line.h"

#include <glib/gi18n.h>
#include <string.h>

#define UNIT_COMMENT "# unit: "

/* py-spy writes a sample without frames as a blank and the count. A number alone is not a stack. */
static const char *
find_count (const char *line, gsize length, double *count)
{
  const char *figure = stk_stack_line_find_figure (line, length);

  return figure > line && stk_stack_line_parse_count (figure, "", count) ? figure : NULL;
}

/* A time, a colour code, a clause after a semicolon, a level, a date, or figures. */
#define LOG_SIGNS                                                                                  \
  "\\d\\d:\\d\\d:\\d\\d|\033|; |^\\[?(?:DEBUG|INFO|WARNING|WARN|ERROR)\\b|\\.py:\\d+] "            \
  "|^\\W?\\d{4}[-/]\\d\\d[-/]\\d\\d|^[\\d.]+[;\\s]|(?:^|;)\\w+=[^;]*(?:;|\\s\\S+$)"                \
  "|(?:^|;)[\\w ]+:? [\\d./]+;[\\w ]+:? [\\d./]+(?:;| \\S+$|$)"

/* `name (file:line)` or `file.py:name:line`, then the count. */
#define LONE_FRAME "^(?:\\S+ \\([^()]*(?::\\d+|\\.py)\\)|\\S+\\.py:\\S+)\\s+\\S+$"

/* Only so much of a line is judged. */
#define MAX_JUDGED 2000

static gboolean
is_stack (const char *line, const GRegex *log_signs)
{
  g_autofree char *start = g_strndup (line, MIN (strlen (line), MAX_JUDGED));

  /* py-spy's marks hold a command or a thread's name, which may look like anything. */
  if (g_regex_match_simple ("^(?:process [\\d?]+:\"|thread \\((?:0x)?[[:xdigit:]?]+\\))", start,
                            STK_REGEX_LINE, 0))
    return TRUE;
  return !g_regex_match (log_signs, start, 0, NULL)
         && (strchr (line, ';') != NULL
             || g_regex_match_simple (LONE_FRAME, start, STK_REGEX_LINE, 0));
}

/* Many logs and tables have lines that end in a number, so most must also look like stacks. A
 * profile without calls is a list of distinct words with whole counts. */
gboolean
stk_is_collapsed (StkHead head)
{
  g_auto (GStrv) lines = stk_head_lines (head);
  g_autoptr (GRegex)
      log_signs = g_regex_new (LOG_SIGNS, STK_REGEX_LINE | G_REGEX_OPTIMIZE, 0, NULL);
  g_autoptr (GHashTable) words = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean states_unit = g_str_has_prefix (head.text, UNIT_COMMENT);
  guint n_lines = g_strv_length (lines), n_stacks = 0, n_frameless = 0;

  for (guint i = 0; i < n_lines; i++)
    {
      double count;
      const char *figure = find_count (lines[i], strlen (lines[i]), &count);

      if (figure == NULL)
        continue;
      if (states_unit || is_stack (lines[i], log_signs))
        n_stacks++;
      else if (figure == lines[i] + 1)
        n_frameless++;
      else if (strchr (figure, '.') == NULL && lines[i] + strcspn (lines[i], " \t") + 1 == figure
               && !g_regex_match (log_signs, lines[i], 0, NULL))
        g_hash_table_add (words, g_strdelimit (lines[i], " \t", '\0'));
    }
  if (n_stacks > 0)
    return 3 * (n_stacks + g_hash_table_size (words)) >= n_lines;
  return n_lines > 0 && g_hash_table_size (words) + n_frameless == n_lines;
}

/* Whether the line breaks off inside py-spy's `process 12:"command"`, at a newline of the command.
 */
static gboolean
ends_inside_command (const char *line)
{
  const char *last = NULL;

  for (const char *p = line; p != NULL && g_str_has_prefix (p, "process ");)
    {
      last = strstr (p, ":\"");
      p = last != NULL ? strstr (last + 2, "\";") : NULL;
      if (p != NULL)
        {
          last = NULL;
          p += 2;
        }
    }
  return last != NULL && g_strrstr (last + 2, "\" ") == NULL;
}

static char *
read_whole_line (StkReader *reader, GString *joined, gsize *length)
{
  const guint max_lines = 200;
  char *line = stk_reader_line (reader, length);

  if (line == NULL || !ends_inside_command (line))
    return line;

  g_string_assign (joined, line);
  for (guint i = 0; i < max_lines && ends_inside_command (joined->str)
                    && (line = stk_reader_line (reader, NULL)) != NULL;
       i++)
    g_string_append_printf (joined, "\n%s", line);
  *length = joined->len;
  return joined->str;
}

/* A title may end in a number too: "Slow job, run 3". It is several plain words on the first line,
 * above stacks of which none starts with it. */
static gboolean
is_title (StkReader *reader, const char *line, const char *figure)
{
  g_autofree char *words = g_strchomp (g_strndup (line, figure - line));
  g_autofree char *as_root = g_strconcat (words, ";", NULL);
  const char *below = stk_head_peek (reader, 0).text;

  return reader->profile->unit == STK_UNIT_SAMPLES && strchr (words, ' ') != NULL
         && strpbrk (words, ";(\"") == NULL && strchr (below, ';') != NULL
         && strstr (below, as_root) == NULL;
}

/* Returns the line at which the text turned out to be a log with a dump, or NULL. */
static char *
read_stacks (StkReader *reader)
{
  g_autoptr (StkLabels) labels = stk_labels_new (reader, stk_labels_parse_common);
  g_autoptr (GString) joined = g_string_new (NULL);
  StkProfile *profile = reader->profile;
  double per_unit = 1;
  gsize length;
  char *line;

  while ((line = read_whole_line (reader, joined, &length)) != NULL)
    {
      gboolean at_top = profile->threads->len == 0;
      const char *figure;
      double count;
      StkPath path;

      if (at_top && g_str_has_prefix (line, UNIT_COMMENT)
          && stk_units_per_second (line + strlen (UNIT_COMMENT)) > 0)
        {
          per_unit = stk_units_per_second (line + strlen (UNIT_COMMENT));
          profile->unit = STK_UNIT_SECONDS;
        }
      if (*line == '#' || stk_preamble_is_noise (line))
        continue;

      figure = find_count (line, length, &count);
      if (figure != NULL && !(at_top && is_title (reader, line, figure)))
        {
          if (stk_stack_line_follow (reader, labels, line, figure, &path))
            stk_profile_add_weight (profile, stk_labels_get_thread (labels, path), path.node,
                                    count / per_unit, 0);
        }
      else if (stk_is_dump_heading (line))
        return g_strdup (line);
      else if (!at_top || strchr (line, ';') != NULL)
        stk_reader_skip (reader, _ ("This line does not end in a count."));
      else
        stk_reader_warn_title (reader);
    }
  stk_labels_finish (labels);
  stk_reader_warn_if_unended (reader);
  return NULL;
}

void
stk_read_collapsed (StkReader *reader)
{
  g_autofree char *heading = read_stacks (reader);

  if (heading != NULL)
    {
      stk_reader_start_over (reader);
      stk_read_dump_from (reader, heading);
    }
}

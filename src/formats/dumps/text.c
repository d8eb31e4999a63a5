/* Lines of several writers may alternate, so each goes to the writer that its prefix names. */
#include "config.h"

#include "formats/dumps/text.h"

#include "formats/dumps/log.h"
#include "formats/dumps/prefix.h"
#include "formats/dumps/writer.h"
#include "formats/input/line-regex.h"

#include <glib/gi18n.h>
#include <string.h>

/* After this many other lines in a row, no stack goes on. */
#define MAX_GAP 500

/* A longer line is not a prefix alone. */
#define MAX_PREFIX 300

typedef struct
{
  StkReader *reader;
  GArray *found;
  GHashTable *active;  /* StkLogWriter by name, for those that wrote since the last long gap */
  GHashTable *resting; /* the same for earlier ones, whose process may have more threads */
  StkLineExpectation expected;
  guint64 n_others;
  gulong n_strays; /* frames that no thread took */
  guint gap;
  gboolean has_counters; /* a number in the prefix changes with every line */
  gboolean is_from_grep; /* a "5:" in front is a line's number, and no rank */

  /* A heading waits for the next line, which may tell who wrote it. */
  StkDumpLine *heading;
  char *heading_writer;

  char *frame_prefix; /* of the line before, if that was a frame */
} Search;

static gboolean
is_heading (const StkDumpLine *line)
{
  return line->kind == STK_LINE_NEW_DUMP || line->kind == STK_LINE_PROCESS
         || line->kind == STK_LINE_THREAD || line->kind == STK_LINE_STACK;
}

static StkLogWriter *
find_writer (Search *self, const char *name, gboolean may_start)
{
  StkLogWriter *writer = g_hash_table_lookup (self->active, name);
  gpointer key;

  if (writer != NULL || !may_start)
    return writer;
  if (!g_hash_table_steal_extended (self->resting, name, &key, (gpointer *) &writer))
    {
      key = g_strdup (name);
      writer = stk_log_writer_new (self->reader, self->found, name);
    }
  g_hash_table_insert (self->active, key, writer);
  return writer;
}

static void
note_line (Search *self, gboolean is_of_dump)
{
  self->n_others += !is_of_dump;
  self->gap = is_of_dump ? 0 : self->gap + 1;
}

/* Prose may quote a frame, and an exception has frames too, but not in these ways. */
static gboolean
is_surely_of_dump (const StkDumpLine *line)
{
  const gsize frame_indent = 4;

  return line->kind == STK_LINE_FRAME && line->number > 0 && line->style != STK_STYLE_TRACEBACK
         && (line->style != STK_STYLE_PLAIN || stk_dump_line_get_indent (line) >= frame_indent);
}

static gboolean
pass_on (Search *self, const StkDumpLine *line, const char *name)
{
  StkLogWriter *writer = find_writer (self, name,
                                      is_heading (line) || line->kind == STK_LINE_JSON_START);
  gboolean is_taken = writer != NULL && stk_log_writer_take (writer, line, self->n_others);

  if (is_taken && line->kind == STK_LINE_LOCALS)
    self->expected |= STK_EXPECT_LOCALS;
  if (is_taken && line->kind == STK_LINE_JSON_START)
    self->expected |= STK_EXPECT_JSON;
  self->n_strays += !is_taken && is_surely_of_dump (line);
  note_line (self, is_taken);
  return is_taken;
}

static gboolean
follows (const StkDumpLine *line, const StkDumpLine *heading)
{
  if (heading->kind == STK_LINE_THREAD || heading->kind == STK_LINE_STACK)
    return line->kind == STK_LINE_FRAME || line->kind == STK_LINE_STACK;
  return line->kind == STK_LINE_VERSION || line->kind == STK_LINE_THREAD;
}

/* "node10" does not add to "node1". */
static gboolean
adds_to (const char *writer, const char *start)
{
  gsize length = strlen (start);

  return g_str_has_prefix (writer, start)
         && (length == 0 || !g_ascii_isalnum (start[length - 1])
             || !g_ascii_isalnum (writer[length]));
}

/* A logger prefixes only the first line of a message, and a person may type before pasting. So a
 * heading belongs to the writer of the next line, if its prefix only adds to that one's. */
static void
pass_on_heading (Search *self, const StkDumpLine *next, const char *next_writer)
{
  g_autoptr (StkDumpLine) heading = g_steal_pointer (&self->heading);
  g_autofree char *writer = g_steal_pointer (&self->heading_writer);

  if (heading != NULL && next != NULL && follows (next, heading) && adds_to (writer, next_writer)
      && !g_hash_table_contains (self->active, writer))
    pass_on (self, heading, next_writer);
  else if (heading != NULL)
    pass_on (self, heading, writer);
}

static const char *
skip_number_and_colon (const char *prefix)
{
  gsize n_digits = strspn (prefix, G_CSET_DIGITS);

  return n_digits > 0 && prefix[n_digits] == ':' ? prefix + n_digits + 1 : prefix;
}

static char *
dup_writer (const Search *self, const char *prefix)
{
  g_autofree char *writer = stk_prefix_dup_writer (
      self->is_from_grep ? skip_number_and_colon (prefix) : prefix);

  return self->has_counters ? stk_prefix_dup_without_counters (writer) : g_steal_pointer (&writer);
}

/* The line after a heading comes from nobody known, but only a number sets their prefixes apart. */
static void
look_for_counters (Search *self, const StkDumpLine *line)
{
  g_autofree char *writer = NULL;
  g_autofree char *own = NULL;
  g_autofree char *of_heading = NULL;

  if (self->has_counters || self->heading == NULL || is_heading (line)
      || !follows (line, self->heading))
    return;
  writer = stk_prefix_dup_writer (line->prefix);
  if (g_str_equal (writer, self->heading_writer) || g_hash_table_contains (self->active, writer))
    return;

  /* srun would put a blank after the colon. */
  if (*self->heading->prefix != '\0' && *skip_number_and_colon (self->heading->prefix) == '\0')
    {
      self->is_from_grep = TRUE;
      *self->heading_writer = '\0';
      return;
    }
  own = stk_prefix_dup_without_counters (writer);
  of_heading = stk_prefix_dup_without_counters (self->heading_writer);
  self->has_counters = g_str_equal (own, of_heading);
  if (self->has_counters)
    {
      g_free (self->heading_writer);
      self->heading_writer = g_steal_pointer (&of_heading);
    }
}

static void
take_other (Search *self, const char *text)
{
  g_autofree char *name = NULL;
  StkLogWriter *writer;

  if (self->heading == NULL && g_hash_table_size (self->active) == 0)
    return;
  name = strlen (text) <= MAX_PREFIX ? dup_writer (self, text) : NULL;
  if (name != NULL && g_strcmp0 (name, self->heading_writer) == 0)
    pass_on_heading (self, NULL, NULL);
  writer = name != NULL ? find_writer (self, name, FALSE) : NULL;
  if (writer != NULL)
    stk_log_writer_take_blank (writer);
  else if (stk_prefix_marks_log_line (text))
    self->gap++;
  else if (*text != '\0')
    note_line (self, FALSE);
}

/* Whether the text starts like the frame before it, and breaks off within a name or a place. */
static gboolean
is_torn_frame (const Search *self, const char *text)
{
  const char *rest;

  if (self->frame_prefix == NULL || !g_str_has_suffix (self->frame_prefix, "  ")
      || !g_str_has_prefix (text, self->frame_prefix))
    return FALSE;
  rest = text + strlen (self->frame_prefix);
  return g_regex_match_simple ("^(?:[^\\s.(\\[]\\S* \\([^)]*$|(?:\\(\\w+\\) )?File \")", rest,
                               STK_REGEX_LINE, 0);
}

/* In Latin-1 this byte is a no-break space, which would hide a heading or become part of a name. */
static void
check_blanks (Search *self, const char *text)
{
  g_autofree char *spaced = NULL;
  g_autoptr (StkDumpLine) meant = NULL;
  g_autoptr (StkDumpLine) read = NULL;

  if (strchr (text, '\240') == NULL || g_utf8_validate (text, -1, NULL))
    return;
  spaced = g_strdelimit (g_strdup (text), "\240", ' ');
  meant = stk_dump_line_parse (g_strchomp (spaced), 0);
  if (meant == NULL
      || (meant->kind != STK_LINE_THREAD && meant->style == STK_STYLE_PLAIN
          && !is_surely_of_dump (meant)))
    return;
  read = stk_dump_line_parse (text, 0);
  if (read == NULL || stk_dump_line_get_indent (read) != stk_dump_line_get_indent (meant))
    stk_reader_stop (self->reader, STK_FORMAT_ERROR_UNSUPPORTED,
                     _ ("This dump has no-break spaces that are not in UTF-8. Save the file as "
                        "UTF-8, as “iconv -f latin1 -t utf-8” does."));
}

static void
take_text (Search *self, const char *text)
{
  g_autoptr (StkDumpLine) line = stk_dump_line_parse (text, self->expected);
  g_autofree char *name = NULL;

  g_clear_pointer (&self->frame_prefix, g_free);
  if (line == NULL)
    {
      take_other (self, text);
      return;
    }

  look_for_counters (self, line);
  name = dup_writer (self, line->prefix);
  pass_on_heading (self, line, name);
  if (is_heading (line))
    {
      self->heading = g_steal_pointer (&line);
      self->heading_writer = g_steal_pointer (&name);
    }
  else if (pass_on (self, line, name) && line->kind == STK_LINE_FRAME)
    self->frame_prefix = g_steal_pointer (&line->prefix);
}

static void
end_stacks (Search *self)
{
  GHashTableIter iter;
  gpointer name, writer;

  pass_on_heading (self, NULL, NULL);
  g_hash_table_iter_init (&iter, self->active);
  while (g_hash_table_iter_next (&iter, &name, &writer))
    {
      stk_log_writer_flush (writer);
      if (stk_log_writer_has_dump (writer))
        {
          g_hash_table_iter_steal (&iter);
          g_hash_table_insert (self->resting, name, writer);
        }
    }
  g_hash_table_remove_all (self->active);
  self->expected = 0;
  self->gap = 0;
}

static GHashTable *
new_writer_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                (GDestroyNotify) stk_log_writer_free);
}

void
stk_read_dump_text (StkReader *reader, const char *first_line, GArray *found)
{
  g_autoptr (StkLog) log = stk_log_new (reader, first_line);
  g_autoptr (GHashTable) active = new_writer_table ();
  g_autoptr (GHashTable) resting = new_writer_table ();
  Search self = { reader, found, active, resting };
  gboolean is_cut_off = FALSE;

  for (;;)
    {
      const char *text;

      if (self.gap >= MAX_GAP)
        end_stacks (&self);
      if (self.heading == NULL && g_hash_table_size (active) == 0)
        stk_log_skip (log);
      text = stk_log_read_line (log);
      if (text == NULL)
        break;

      if (stk_log_ends_abruptly (log) && is_torn_frame (&self, text))
        {
          g_autoptr (StkDumpLine) whole = stk_dump_line_parse (text, 0);

          is_cut_off = whole == NULL;
        }
      check_blanks (&self, text);
      take_text (&self, text);
    }
  end_stacks (&self);
  g_free (self.frame_prefix);
  if (is_cut_off)
    stk_reader_stop_cut_off (reader);
  stk_reader_forget_place (reader);
  if (self.n_strays > 0)
    stk_reader_warn (
        reader,
        ngettext (
            "%lu line looks like a frame, but follows no thread with its prefix, and was left out.",
            "%lu lines look like frames, but follow no thread with their prefix, and were left out.",
            self.n_strays),
        self.n_strays);
}

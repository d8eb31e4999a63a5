#include "formats/dumps/log.h"

#include "formats/dumps/decoration.h"
#include "formats/dumps/message.h"

#include <string.h>

/* A longer line is read in pieces. It has room for a whole dump as one line of JSON. */
#define MAX_LINE (4 * 1024 * 1024)

#define DIGITS "0123456789"
#define NO_BREAK_SPACE "\302\240"

/* The first bytes of colour codes, markup and unusual blanks. */
#define DECORATION "\033^#&<\342\357"

static gboolean
precedes_number (const char *text)
{
  const char *p = text;

  while (*p == ' ' || *p == NO_BREAK_SPACE[0] || *p == NO_BREAK_SPACE[1])
    p++;
  return *p == '\0' || (p > text && strchr (DIGITS DECORATION, *p) != NULL);
}

/* Many logs in JSON have a "pid" in each record. */
static gboolean
precedes_thread (const char *text)
{
  text += strspn (text, DIGITS ", " NO_BREAK_SPACE);
  return strchr ("\r\n" DECORATION, *text) != NULL || g_str_has_prefix (text, "\"th")
         || strnlen (text, strlen ("\"th")) < strlen ("\"th");
}

/* The first line of every dump has one of these. The search stops at each first letter, so that is
 * a rare one. A check sees a NUL where the buffer ends, and then has to say yes. */
static const struct
{
  const char *text;
  gboolean (*check_rest) (const char *rest);
} clues[] = {
  { "Thread", precedes_number },
  { "Process", precedes_number },
  { "(most" },
  { "(gdb) py-bt" },
  { "Stack" },
  { "# Thread" },
  { "pid\":", precedes_thread },
};

struct StkLog
{
  StkReader *reader;
  GString *line;
  GQueue message; /* the lines of a quoted message that are still to come */
  gboolean ends_abruptly;
  guint64 searched[G_N_ELEMENTS (clues)]; /* the place in the file up to which each is absent */
};

StkLog *
stk_log_new (StkReader *reader, const char *first_line)
{
  StkLog *self = g_new0 (StkLog, 1);

  self->reader = reader;
  self->line = g_string_new (NULL);
  if (first_line != NULL)
    g_queue_push_tail (&self->message, g_strdup (first_line));
  return self;
}

void
stk_log_free (StkLog *self)
{
  g_string_free (self->line, TRUE);
  g_queue_clear_full (&self->message, g_free);
  g_free (self);
}

/* The position of a clue in `text`, or else `length`. */
static gsize
find_clue (StkLog *self, guint clue, const char *text, gsize length)
{
  guint64 origin = stk_feed_tell (self->reader->feed);
  gsize size = strlen (clues[clue].text);
  const char *p = text + (MAX (self->searched[clue], origin) - origin);

  for (; (p = memchr (p, *clues[clue].text, text + length - p)) != NULL; p++)
    if (p[1] == clues[clue].text[1] && strncmp (p, clues[clue].text, size) == 0
        && (clues[clue].check_rest == NULL || clues[clue].check_rest (p + size)))
      {
        self->searched[clue] = origin + (p - text);
        return p - text;
      }
  self->searched[clue] = origin + length - MIN (length, size);
  return length;
}

static gsize
find_line_start (const char *text, gsize position)
{
  while (position > 0 && text[position - 1] != '\n' && text[position - 1] != '\r')
    position--;
  return position;
}

void
stk_log_skip (StkLog *self)
{
  StkFeed *feed = self->reader->feed;
  gsize kept = 0, length;

  while (g_queue_is_empty (&self->message) && self->reader->error == NULL)
    {
      const char *text = stk_feed_peek (feed, 2 * kept + 1, &length);
      gboolean is_last = length <= 2 * kept;
      gsize first = length, start;

      for (guint i = 0; i < G_N_ELEMENTS (clues); i++)
        {
          gsize position = find_clue (self, i, text, length);

          first = MIN (first, position);
        }
      start = find_line_start (text, first);
      if (first == length && (is_last || length - start > MAX_LINE))
        start = length;
      stk_feed_consume (feed, start);
      if (first < length || is_last)
        return;
      kept = length - start;
    }
}

/* Progress bars end their lines with a carriage return, and a crash can leave zeros. */
static gboolean
take_line_break (StkFeed *feed)
{
  gboolean found = FALSE;

  for (;;)
    {
      gsize length;
      char next = *stk_feed_peek (feed, 1, &length);

      if (length == 0 || strchr ("\r\n", next) == NULL)
        return found || length > 0;
      stk_feed_consume (feed, 1);
      if (next == '\n')
        return TRUE;
      found = TRUE;
    }
}

static gboolean
read_raw_line (StkLog *self)
{
  StkFeed *feed = self->reader->feed;
  gsize length = 0, available, before;
  const char *text;

  do
    {
      before = length;
      text = stk_feed_peek (feed, length + 1, &available);
      length += strcspn (text + length, "\r\n");
    }
  while (length == available && length > before && length < MAX_LINE);
  if (available == 0 || self->reader->error != NULL)
    return FALSE;

  self->reader->byte = stk_feed_tell (feed) + 1;
  g_string_append_len (g_string_truncate (self->line, 0), text, length);
  stk_feed_consume (feed, length);
  self->ends_abruptly = !take_line_break (feed);
  return TRUE;
}

char *
stk_log_read_line (StkLog *self)
{
  g_autofree char *queued = NULL;

  if (g_queue_is_empty (&self->message))
    {
      if (!read_raw_line (self))
        return NULL;
      stk_message_unwrap (g_strchomp (self->line->str), &self->message);
    }
  queued = g_queue_pop_head (&self->message);
  if (queued != NULL)
    g_string_assign (self->line, queued);
  stk_decoration_remove (self->line);
  return g_strchomp (self->line->str);
}

gboolean
stk_log_ends_abruptly (const StkLog *self)
{
  return self->ends_abruptly;
}

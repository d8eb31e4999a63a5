#include "formats/dumps/log.h"

#include <json-glib/json-glib.h>
#include <string.h>

/* A longer line is read in pieces. It has room for a whole dump as one line of JSON. */
#define MAX_LINE (4 * 1024 * 1024)

/* Longer lines are no text for people, so they are not cleaned. */
#define MAX_CLEANED 16384

#define DIGITS "0123456789"
#define NO_BREAK_SPACE "\302\240"

/* The escape character, also as pagers, syslog and web pages show it, and the code after it. */
#define ESCAPE_CODE                                                                                \
  "(?:\033|\\^\\[|#033|\342\220\233|\357\277\275)(?:\\[[0-9;?]*[A-Za-z]|\\(B)"                     \
  "|\033\\][^\a\033]*(?:\a|\033\\\\)"
#define ESCAPE_STARTS "\033^#\342\357"

static gboolean
precedes_number (const char *text)
{
  const char *p = text;

  while (*p == ' ' || *p == NO_BREAK_SPACE[0] || *p == NO_BREAK_SPACE[1])
    p++;
  return *p == '\0' || (p > text && strchr (DIGITS ESCAPE_STARTS, *p) != NULL);
}

/* Many logs in JSON have a "pid" in each record. */
static gboolean
precedes_thread (const char *text)
{
  text += strspn (text, DIGITS ", " NO_BREAK_SPACE);
  return strchr ("\r\n" ESCAPE_STARTS, *text) != NULL || g_str_has_prefix (text, "\"th")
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
  { "Stack" },
  { "# Thread" },
  { "pid\":", precedes_thread },
};

struct StkLog
{
  StkReader *reader;
  GRegex *escape_code;
  GString *line;
  GQueue message; /* the lines of a JSON record that are still to come */
  gboolean ends_abruptly;
  guint64 searched[G_N_ELEMENTS (clues)]; /* the place in the file up to which each is absent */
};

StkLog *
stk_log_new (StkReader *reader)
{
  StkLog *self = g_new0 (StkLog, 1);

  self->reader = reader;
  self->escape_code = g_regex_new (ESCAPE_CODE, G_REGEX_RAW, 0, NULL);
  self->line = g_string_new (NULL);
  return self;
}

void
stk_log_free (StkLog *self)
{
  g_regex_unref (self->escape_code);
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

static void
queue_member_cb (JsonObject *record, const char *name, JsonNode *value, gpointer data)
{
  static const char *const messages[] = { "log", "message", "msg", "MESSAGE", "textPayload", NULL };
  const char *text = json_node_get_value_type (value) == G_TYPE_STRING
                         ? json_node_get_string (value)
                         : NULL;
  g_autofree char **lines = NULL;

  if (text == NULL || (!g_strv_contains (messages, name) && strchr (text, '\n') == NULL))
    return;
  lines = g_strsplit (text, "\n", -1);
  for (guint i = 0; lines[i] != NULL; i++)
    if (lines[i + 1] != NULL || *lines[i] != '\0')
      g_queue_push_tail (data, lines[i]);
    else
      g_free (lines[i]);
}

/* The parser recurses, so this keeps deep nesting away from it. */
static gboolean
is_flat_record (const char *line)
{
  const guint max_openers = 2000;
  guint n_openers = 0;

  if (!g_str_has_prefix (line, "{\"") || !g_str_has_suffix (line, "}"))
    return FALSE;
  for (const char *p = line; p != NULL && n_openers < max_openers; p = strpbrk (p + 1, "{["))
    n_openers++;
  return n_openers < max_openers;
}

static void
queue_message (StkLog *self)
{
  g_autoptr (JsonNode) record = json_from_string (self->line->str, NULL);

  if (record != NULL && JSON_NODE_HOLDS_OBJECT (record))
    json_object_foreach_member (json_node_get_object (record), queue_member_cb, &self->message);
}

static void
clean (StkLog *self)
{
  static const char *const replacements[][2] = {
    { NO_BREAK_SPACE, " " }, { "\342\200\257", " " }, { "\342\200\213", "" }, { "&nbsp;", " " },
    { "&lt;", "<" },         { "&gt;", ">" },         { "```", "" },
  };
  char *ray_note;

  if (strpbrk (self->line->str, ESCAPE_STARTS) != NULL)
    {
      g_autofree char *plain = g_regex_replace_literal (self->escape_code, self->line->str, -1, 0,
                                                        "", 0, NULL);

      g_string_assign (self->line, plain != NULL ? plain : "");
    }

  /* A code fence on a line of its own is kept, since it ends a dump. */
  if (strpbrk (self->line->str, "\302\342&`") != NULL)
    for (guint i = 0; i < G_N_ELEMENTS (replacements); i++)
      if (*replacements[i][0] != '`' || strstr (self->line->str, ")```") != NULL)
        g_string_replace (self->line, replacements[i][0], replacements[i][1], 0);

  ray_note = strstr (self->line->str, " [repeated ");
  if (ray_note != NULL && strstr (ray_note, "x across cluster]") != NULL)
    *ray_note = '\0';
}

char *
stk_log_read_line (StkLog *self)
{
  g_autofree char *queued = NULL;

  if (g_queue_is_empty (&self->message))
    {
      if (!read_raw_line (self))
        return NULL;
      if (is_flat_record (self->line->str))
        queue_message (self);
    }
  queued = g_queue_pop_head (&self->message);
  if (queued != NULL)
    g_string_assign (self->line, queued);
  if (self->line->len <= MAX_CLEANED)
    clean (self);
  return g_strchomp (self->line->str);
}

gboolean
stk_log_ends_abruptly (const StkLog *self)
{
  return self->ends_abruptly;
}

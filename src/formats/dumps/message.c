#include "formats/dumps/message.h"

#include <json-glib/json-glib.h>
#include <string.h>

/* Of a variable in a dump. Its value may be a dictionary with any keys. */
#define LOCAL_INDENT "        "

static const char *const message_keys[] = {
  "log", "message", "msg", "MESSAGE", "@message", "textPayload", "event", "body", "line", NULL,
};

static const char *const writer_keys[] = {
  "host", "hostname", "_HOSTNAME", "pod", "pod_name", "container_name", "logStreamName", NULL,
};

/* With its quotes. */
typedef struct
{
  const char *start, *end;
} Quoted;

/* `start` is NULL if there is none. An apostrophe within a word opens nothing. */
static Quoted
find_quoted (const char *line, const char *from)
{
  const char *start = strpbrk (from, "\"'");

  while (start != NULL && *start == '\'' && start > line && g_ascii_isalpha (start[-1])
         && start[-1] != 'b')
    start = strpbrk (start + 1, "\"'");
  for (const char *p = start != NULL ? start + 1 : ""; *p != '\0'; p++)
    if (*p == *start)
      return (Quoted){ start, p + 1 };
    else if (*p == '\\' && p[1] != '\0')
      p++;
  return (Quoted){ NULL };
}

static char *
dup_text (Quoted quoted)
{
  g_autofree char *text = g_strndup (quoted.start, quoted.end - quoted.start);
  g_autoptr (JsonNode) node = *text == '"' ? json_from_string (text, NULL) : NULL;

  if (node != NULL)
    return json_node_dup_string (node);
  text[strlen (text) - 1] = '\0';
  return g_strcompress (text + 1);
}

static gboolean
is_value_of (Quoted value, Quoted key, const char *const *names)
{
  if (key.start == NULL || *key.end != ':'
      || key.end + 1 + strspn (key.end + 1, " ") != value.start)
    return FALSE;
  for (; *names != NULL; names++)
    if (strlen (*names) + 2 == (gsize) (key.end - key.start)
        && g_str_has_prefix (key.start + 1, *names))
      return TRUE;
  return FALSE;
}

static gboolean
holds (Quoted quoted, const char *text)
{
  return memmem (quoted.start, quoted.end - quoted.start, text, strlen (text)) != NULL;
}

static gboolean
holds_dump (Quoted quoted)
{
  return holds (quoted, "\\n  ") && holds (quoted, "hread ");
}

/* A notebook saves its output as a list of lines. */
static gboolean
is_list_item (Quoted quoted, const char *line)
{
  return quoted.start == line + strspn (line, " ") && *quoted.start == '"'
         && (*quoted.end == '\0' || g_str_equal (quoted.end, ","));
}

static void
add_lines (GQueue *lines, const char *prefix, const char *text, const char *separator)
{
  g_auto (GStrv) parts = g_strsplit (text, separator, -1);

  for (guint i = 0; parts[i] != NULL; i++)
    if (parts[i + 1] != NULL || *parts[i] != '\0')
      g_queue_push_tail (lines, g_strconcat (prefix, parts[i], NULL));
  if (parts[0] == NULL)
    g_queue_push_tail (lines, g_strdup (prefix));
}

void
stk_message_unwrap (const char *line, GQueue *lines)
{
  const gsize max_prefix = 300;
  g_autoptr (GString) prefix = NULL;
  g_autofree char *text = NULL;
  Quoted message = { NULL }, writer = { NULL }, key = { NULL };
  const char *record;

  g_return_if_fail (line != NULL && lines != NULL);

  /* This is how syslog writes a line break. */
  if (strstr (line, "#012  ") != NULL)
    {
      add_lines (lines, "", line, "#012");
      return;
    }

  for (Quoted next = find_quoted (line, line); next.start != NULL;
       key = next, next = find_quoted (line, next.end))
    if (holds_dump (next)
        || (message.start == NULL
            && (is_value_of (next, key, message_keys) || is_list_item (next, line))))
      message = next;
    else if (is_value_of (next, key, writer_keys))
      writer = next;
  if (message.start == NULL)
    return;

  record = memchr (line, '{', MIN ((gsize) (message.start - line), max_prefix));
  prefix = g_string_new_len (line, record != NULL ? record - line : 0);
  if (strstr (prefix->str, LOCAL_INDENT) != NULL && g_str_has_suffix (prefix->str, ": "))
    return;
  if (writer.start != NULL && (gsize) (writer.end - writer.start) < max_prefix)
    g_string_append_printf (prefix, "%.*s | ", (int) (writer.end - writer.start - 2),
                            writer.start + 1);
  text = dup_text (message);
  add_lines (lines, prefix->str, text, "\n");
}

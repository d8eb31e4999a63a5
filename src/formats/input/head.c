#include "formats/input/head.h"

#include "formats/input/preamble.h"

#include <string.h>

#define MAX_LINES 200

StkHead
stk_head_peek (StkReader *reader, gsize size)
{
  StkHead head;

  head.text = stk_feed_peek (reader->feed, size, &head.length);
  head.is_whole = head.length < size;
  return head;
}

char
stk_head_json_opener (StkHead head)
{
  const char *start = stk_preamble_find_end (head.text, "{[");

  return start != NULL ? *start : '\0';
}

/* Quotes are escaped inside a JSON string, so text cannot pass for a key. */
gboolean
stk_head_has_key (StkHead head, const char *key)
{
  g_autofree char *quoted = g_strdup_printf ("\"%s\"", key);

  if (stk_head_json_opener (head) == '\0')
    return FALSE;

  for (const char *p = head.text; (p = strstr (p, quoted)) != NULL;)
    {
      p += strlen (quoted);
      if (p[strspn (p, " \t\r\n")] == ':')
        return TRUE;
    }
  return FALSE;
}

GStrv
stk_head_lines (StkHead head)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();
  guint count = 0;

  for (const char *p = head.text; *p != '\0' && count < MAX_LINES; p += strspn (p, "\r\n"))
    {
      gsize length = strcspn (p, "\r\n");
      g_autofree char *line = g_strchomp (g_strndup (p, length));

      p += length;
      if (*p == '\0' && !(head.is_whole && p == head.text + head.length))
        break;
      if (*line != '#' && !stk_preamble_is_noise (line))
        {
          g_strv_builder_add (lines, line);
          count++;
        }
    }
  return g_strv_builder_end (lines);
}

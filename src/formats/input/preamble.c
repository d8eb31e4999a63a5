#include "formats/input/preamble.h"

#include <string.h>

#define BLANKS " \t\r\n"
#define MAX_TITLE_LINES 5

gboolean
stk_preamble_is_noise (const char *line)
{
  return *line == '\0' || g_str_has_prefix (line, "py-spy> ");
}

static const char *
find_end (const char *head, const char *openers, guint *n_titles)
{
  const char *p = head + strspn (head, BLANKS);

  for (*n_titles = 0; *p != '\0' && *n_titles <= MAX_TITLE_LINES; p += strspn (p, BLANKS))
    {
      if (strchr (openers, *p) != NULL)
        return p;
      *n_titles += !stk_preamble_is_noise (p);
      p += strcspn (p, "\r\n");
    }
  return NULL;
}

const char *
stk_preamble_find_end (const char *head, const char *openers)
{
  guint n_titles;

  return find_end (head, openers, &n_titles);
}

void
stk_preamble_skip (StkReader *reader, const char *openers)
{
  gsize length;
  guint n_titles;
  const char *head = stk_feed_peek (reader->feed, 65536, &length);
  const char *end = find_end (head, openers, &n_titles);

  if (end == NULL)
    return;
  if (n_titles > 0)
    stk_reader_warn_title (reader);
  stk_feed_consume (reader->feed, end - head);
}

#include "base/text.h"

#include "base/order.h"

#include <stdlib.h>
#include <string.h>

static gboolean
is_unprintable (gunichar c)
{
  gboolean reorders = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);

  return g_unichar_iscntrl (c) || reorders || c == 0x2028 || c == 0x2029 || c == 0xfffe
         || c == 0xffff;
}

static void
append_printable (GString *out, gunichar c)
{
  if (!is_unprintable (c))
    g_string_append_unichar (out, c);
  else if (c == '\n')
    g_string_append (out, "\\n");
  else if (c == '\t')
    g_string_append (out, "\\t");
  else
    g_string_append_printf (out, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
}

/* `kept` holds the ASCII control characters that stay as they are. */
static char *
spell_out (const char *text, const char *kept)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);
  GString *out = g_string_sized_new (strlen (valid));

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    if (strchr (kept, *p) != NULL)
      g_string_append_c (out, *p);
    else
      append_printable (out, g_utf8_get_char (p));
  return g_string_free (out, FALSE);
}

char *
stk_text_printable (const char *text)
{
  return spell_out (text, "");
}

void
stk_text_append_xml (GString *out, const char *text)
{
  g_autofree char *printable = spell_out (text, "\n\t");
  g_autofree char *escaped = g_markup_escape_text (printable, -1);

  g_string_append (out, escaped);
}

void
stk_text_append_markdown (GString *out, const char *text)
{
  g_autofree char *printable = stk_text_printable (text);

  for (const char *p = printable; *p != '\0'; p++)
    {
      /* An underscore inside a word starts no emphasis, and most function names have one. */
      gboolean inside_word = p > printable && g_ascii_isalnum (p[-1]) && g_ascii_isalnum (p[1]);

      if (strchr ("\\`*[]<>|&#~$", *p) != NULL || (*p == '_' && !inside_word))
        g_string_append_c (out, '\\');
      g_string_append_c (out, *p);
    }
}

void
stk_text_append_csv (GString *out, const char *text)
{
  g_autofree char *printable = stk_text_printable (text);

  g_string_append_c (out, '"');
  if (*printable != '\0' && strchr ("=+-@", *printable) != NULL)
    g_string_append_c (out, '\'');
  for (const char *p = printable; *p != '\0'; p++)
    {
      if (*p == '"')
        g_string_append_c (out, '"');
      g_string_append_c (out, *p);
    }
  g_string_append_c (out, '"');
}

guint
stk_text_width (const char *text)
{
  guint width = 0;

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    width += !g_unichar_iszerowidth (g_utf8_get_char (p)) + g_unichar_iswide (g_utf8_get_char (p));
  return width;
}

static int
compare_ints (gconstpointer a, gconstpointer b)
{
  int x = *(const int *) a, y = *(const int *) b;

  return stk_compare_numbers (x, y);
}

char *
stk_text_ranges (const int *numbers, guint n_numbers)
{
  g_autofree int *sorted = g_memdup2 (numbers, n_numbers * sizeof *numbers);
  GString *out = g_string_new (NULL);

  if (n_numbers > 0)
    qsort (sorted, n_numbers, sizeof *sorted, compare_ints);
  for (guint i = 0; i < n_numbers; i++)
    {
      int first = sorted[i];

      while (i + 1 < n_numbers && (gint64) sorted[i + 1] - sorted[i] <= 1)
        i++;
      g_string_append_printf (out, "%s%d", out->len > 0 ? ", " : "", first);
      if (sorted[i] != first)
        g_string_append_printf (out, "-%d", sorted[i]);
    }
  return g_string_free (out, FALSE);
}

gboolean
stk_text_holds (const char *text, const char *folded_part)
{
  g_autofree char *folded = NULL;

  if (g_str_is_ascii (text))
    return strcasestr (text, folded_part) != NULL;
  folded = g_utf8_casefold (text, -1);
  return strstr (folded, folded_part) != NULL;
}

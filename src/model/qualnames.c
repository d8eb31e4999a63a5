#include "model/qualnames.h"

#include <string.h>

/* An identifier, or a scope that the compiler names: <locals>, <generic parameters of f>. */
static gboolean
is_scope (const char *start, const char *end)
{
  if (end - start > 2 && *start == '<' && end[-1] == '>')
    {
      start++;
      end--;
      return start + strcspn (start, "<>") == end;
    }
  for (const char *p = start; p < end; p++)
    if (!g_ascii_isalnum (*p) && *p != '_' && (guchar) *p < 0x80)
      return FALSE;
  return end > start && !g_ascii_isdigit (*start);
}

const char *
stk_qualname_find_name (const char *label, const char *file, gboolean native)
{
  const char *name = label;

  g_return_val_if_fail (label != NULL, NULL);

  /* Tracers name C functions "time.sleep", without a file or in pyinstrument's "<built-in>". */
  if (native || file == NULL || *file == '\0' || g_str_equal (file, "<built-in>"))
    return label;
  for (const char *dot; (dot = strchr (name, '.')) != NULL; name = dot + 1)
    if (!is_scope (name, dot))
      return label;
  return name != label && is_scope (name, name + strlen (name)) ? name : label;
}

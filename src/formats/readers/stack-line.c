#include "formats/readers/stack-line.h"

#include "formats/limits.h"

#include <string.h>

static gboolean
is_blank (char c)
{
  return c == ' ' || c == '\t';
}

const char *
stk_stack_line_find_figure (const char *line, gsize length)
{
  while (length > 0 && !is_blank (line[length - 1]))
    length--;
  return line + length;
}

gboolean
stk_stack_line_parse_count (const char *figure, const char *terminators, double *count)
{
  char *end;

  if (!g_ascii_isdigit (*figure) || g_str_has_prefix (figure, "0x"))
    return FALSE;
  *count = g_ascii_strtod (figure, &end);
  return strchr (terminators, *end) != NULL && *count < 1e19;
}

/* The command in py-spy's `process 12:"command"` may hold semicolons. */
static const char *
find_label_end (const char *label, const char *end)
{
  const char *semicolon = memchr (label, ';', end - label);
  const char *quote;

  if (semicolon == NULL)
    return end;
  if (*label != 'p' || semicolon[-1] == '"' || strncmp (label, "process ", 8) != 0
      || memmem (label, semicolon - label, ":\"", 2) == NULL)
    return semicolon;

  quote = memmem (semicolon, end - semicolon, "\";", 2);
  return quote != NULL ? quote + 1 : end;
}

gboolean
stk_stack_line_follow (StkReader *reader, StkLabels *labels, const char *line, const char *figure,
                       StkPath *path)
{
  const char *end = figure;
  gsize depth = 0;

  while (line < end && is_blank (*line))
    line++;
  while (end > line && is_blank (end[-1]))
    end--;

  *path = (StkPath){ STK_ROOT };
  for (const char *label = line, *label_end; label < end; label = label_end + 1)
    {
      label_end = find_label_end (label, end);
      if (label_end == label)
        continue;
      if (++depth > STK_MAX_STACK_DEPTH)
        return stk_reader_check_depth (reader, depth);
      *path = stk_path_follow (*path, reader->profile,
                               stk_labels_find (labels, label, label_end - label));
    }
  return TRUE;
}

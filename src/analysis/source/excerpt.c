#include "config.h"

#include "analysis/source/excerpt.h"

#include "analysis/source/source-file.h"
#include "base/text.h"
#include "model/profile/package.h"

#include <glib/gi18n.h>

#define MAX_LINE_CHARS 240
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* G_MAXSIZE for a blank line. */
static gsize
get_indentation (const char *line)
{
  gsize length = strspn (line, " \t");

  return line[length] == '\0' || line[length] == '\r' ? G_MAXSIZE : length;
}

/* Such as <listcomp> and <lambda>, which lie in some other function. */
static gboolean
is_unnamed (const char *function)
{
  return *function == '<' && !g_str_equal (function, "<module>");
}

/* Goes up through the lines that are indented less and less, until one defines a function. FALSE
 * unless it is this one. */
static gboolean
find_definition (char **lines, guint index, const char *function, guint *definition)
{
  gsize indentation = G_MAXSIZE;

  for (guint i = index + 1; i-- > 0;)
    {
      const char *text = lines[i] + strspn (lines[i], " \t");

      /* A long signature ends with a parenthesis under its `def`. */
      if (get_indentation (lines[i]) >= indentation || *text == '#' || *text == ')')
        continue;
      indentation = get_indentation (lines[i]);
      if (g_str_has_prefix (text, "async "))
        text += strlen ("async ");
      if (!g_str_has_prefix (text, "def "))
        continue;
      text += strlen ("def ");
      *definition = i;
      return is_unnamed (function)
             || (g_str_has_prefix (text, function) && text[strlen (function)] == '(');
    }
  return FALSE;
}

static char *
dup_line (const char *line, gsize indentation)
{
  g_autoptr (GString) text = g_string_new (line + MIN (indentation, strspn (line, " \t")));

  if (g_utf8_strlen (text->str, -1) > MAX_LINE_CHARS)
    g_string_append (
        g_string_truncate (text, g_utf8_offset_to_pointer (text->str, MAX_LINE_CHARS) - text->str),
        "…");
  g_string_replace (text, "\t", "    ", 0);
  return stk_text_printable (g_strchomp (text->str));
}

/* It keeps to the function if `definition` is given. Lines that are not needed below go above. */
static void
take_lines (StkExcerpt *self, char **lines, guint n_around, const guint *definition)
{
  guint index = self->line - 1, first, last = index;
  gsize indentation = G_MAXSIZE;

  while (last < index + n_around && lines[last + 1] != NULL
         && (definition == NULL
             || get_indentation (lines[last + 1]) > get_indentation (lines[*definition])))
    last++;
  while (last > index && get_indentation (lines[last]) == G_MAXSIZE)
    last--;
  first = MAX (last - MIN (last, 2 * n_around), definition != NULL ? *definition : 0);
  while (first < index && get_indentation (lines[first]) == G_MAXSIZE)
    first++;
  for (guint i = first; i <= last; i++)
    indentation = MIN (indentation, get_indentation (lines[i]));
  for (guint i = first; i <= last; i++)
    g_ptr_array_add (self->lines, dup_line (lines[i], indentation));
  self->first_line = first + 1;
}

static void
read_lines (StkExcerpt *self, const StkSourceFile *source, const char *function, guint n_around)
{
  gsize start = g_str_has_prefix (source->text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0;
  g_auto (GStrv) lines = g_strsplit (source->text + start, "\n", -1);
  gboolean has_line = self->line <= g_strv_length (lines);
  guint definition = 0;

  self->remark = g_strdup (source->doubt);
  if (has_line && (source->doubt == NULL || !is_unnamed (function))
      && find_definition (lines, self->line - 1, function, &definition))
    take_lines (self, lines, n_around, &definition);
  else if (has_line && source->doubt == NULL)
    take_lines (self, lines, n_around, NULL);
  else if (self->remark == NULL)
    self->remark = g_strdup (_ ("The file has no such line."));
}

StkExcerpt *
stk_excerpt_new (const StkReport *report, const char *function, const char *file, guint32 line,
                 guint n_around)
{
  g_return_val_if_fail (report != NULL && function != NULL && file != NULL && line > 0, NULL);

  StkExcerpt *self = g_new0 (StkExcerpt, 1);
  g_autofree char *place = g_strdup_printf ("%s:%u", stk_file_shorten (file), line);
  g_autoptr (GError) error = NULL;
  StkSourceFile *source = stk_source_file_load (report, NULL, file, &error);

  self->place = stk_text_printable (place);
  self->line = line;
  self->is_python = g_str_has_suffix (file, ".py");
  self->lines = g_ptr_array_new_with_free_func (g_free);
  if (source != NULL)
    read_lines (self, source, function, n_around);
  else
    self->remark = stk_text_printable (error->message);
  g_clear_pointer (&source, stk_source_file_free);
  return self;
}

void
stk_excerpt_free (StkExcerpt *self)
{
  g_return_if_fail (self != NULL);

  g_free (self->place);
  g_ptr_array_unref (self->lines);
  g_free (self->remark);
  g_free (self);
}

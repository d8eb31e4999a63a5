#include "export/document.h"

#include "base/text.h"

#include <string.h>

/* A longer cell pushes its own row aside instead of widening all of them. */
#define MAX_PADDED_WIDTH 56

/* One printable line from the caller's last named parameter, `format`, and what follows it. */
#define FORMAT_LINE(line)                                                                          \
  G_STMT_START                                                                                     \
  {                                                                                                \
    va_list args;                                                                                  \
    va_start (args, format);                                                                       \
    (line) = format_line (format, args);                                                           \
    va_end (args);                                                                                 \
  }                                                                                                \
  G_STMT_END

G_GNUC_PRINTF (1, 0)
static char *
format_line (const char *format, va_list args)
{
  g_autofree char *text = g_strdup_vprintf (format, args);

  return stk_text_printable (text);
}

void
stk_document_init (StkDocument *self, StkStyle style)
{
  g_return_if_fail (self != NULL);

  *self = (StkDocument){ style, g_string_new (NULL), g_ptr_array_new_with_free_func (g_free),
                         g_byte_array_new () };
}

static void
begin_block (StkDocument *self)
{
  if (self->in_list && self->style == STK_STYLE_HTML)
    g_string_append (self->out, "</ul>\n");
  else if (self->out->len > 0 && self->style != STK_STYLE_HTML)
    g_string_append_c (self->out, '\n');
  self->in_list = FALSE;
}

char *
stk_document_finish (StkDocument *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (self->style == STK_STYLE_HTML)
    begin_block (self);
  g_ptr_array_unref (self->cells);
  g_byte_array_unref (self->numeric);
  return g_string_free (self->out, FALSE);
}

static void
append_text (StkStyle style, GString *out, const char *text)
{
  if (style == STK_STYLE_HTML)
    stk_text_append_xml (out, text);
  else if (style == STK_STYLE_MARKDOWN)
    stk_text_append_markdown (out, text);
  else
    g_string_append (out, text);
}

static void
append_prose (StkDocument *self, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, "`", -1);

  /* Backticks that do not pair up belong to a name. */
  if (self->style == STK_STYLE_TEXT || g_strv_length (parts) % 2 == 0 || strstr (text, "``"))
    {
      append_text (self->style, self->out, text);
      return;
    }
  for (guint i = 0; parts[i] != NULL; i++)
    if (i % 2 == 0)
      append_text (self->style, self->out, parts[i]);
    else if (self->style == STK_STYLE_MARKDOWN)
      g_string_append_printf (self->out, "`%s`", parts[i]);
    else
      {
        stk_text_append_xml (g_string_append (self->out, "<code>"), parts[i]);
        g_string_append (self->out, "</code>");
      }
}

static void
append_repeated (GString *out, char c, guint n)
{
  while (n-- > 0)
    g_string_append_c (out, c);
}

void
stk_document_heading (StkDocument *self, guint level, const char *format, ...)
{
  g_autofree char *line = NULL;

  g_return_if_fail (self != NULL);

  FORMAT_LINE (line);
  begin_block (self);
  if (self->style == STK_STYLE_HTML)
    g_string_append_printf (self->out, "<h%u>", level);
  else if (self->style == STK_STYLE_MARKDOWN)
    g_string_append_printf (self->out, "%.*s ", (int) level, "######");
  append_text (self->style, self->out, line);
  if (self->style == STK_STYLE_HTML)
    g_string_append_printf (self->out, "</h%u>", level);
  else if (self->style == STK_STYLE_TEXT && level <= 2)
    append_repeated (g_string_append_c (self->out, '\n'), level == 1 ? '=' : '-',
                     stk_text_width (line));
  g_string_append_c (self->out, '\n');
}

void
stk_document_paragraph (StkDocument *self, const char *format, ...)
{
  g_autofree char *line = NULL;

  g_return_if_fail (self != NULL);

  FORMAT_LINE (line);
  begin_block (self);
  g_string_append (self->out, self->style == STK_STYLE_HTML ? "<p>" : "");
  append_prose (self, line);
  g_string_append (self->out, self->style == STK_STYLE_HTML ? "</p>\n" : "\n");
}

void
stk_document_item (StkDocument *self, const char *format, ...)
{
  g_return_if_fail (self != NULL);

  gboolean html = self->style == STK_STYLE_HTML;
  g_autofree char *line = NULL;

  FORMAT_LINE (line);
  if (!self->in_list)
    {
      begin_block (self);
      g_string_append (self->out, html ? "<ul>\n" : "");
      self->in_list = TRUE;
    }
  g_string_append (self->out, html ? "<li>" : "- ");
  append_prose (self, line);
  g_string_append (self->out, html ? "</li>\n" : "\n");
}

void
stk_document_code (StkDocument *self, const GPtrArray *lines)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (lines != NULL);

  gboolean html = self->style == STK_STYLE_HTML;

  begin_block (self);
  g_string_append (self->out, html ? "<pre>" : "");
  for (guint i = 0; i < lines->len; i++)
    {
      g_autofree char *line = stk_text_printable (g_ptr_array_index (lines, i));

      /* An indented block, not a fenced one, which backticks in the content could end. */
      g_string_append (self->out, html ? "" : "    ");
      append_text (html ? STK_STYLE_HTML : STK_STYLE_TEXT, self->out, line);
      g_string_append_c (self->out, '\n');
    }
  g_string_append (self->out, html ? "</pre>\n" : "");
}

void
stk_document_cell (StkDocument *self, const char *format, ...)
{
  GString *cell = g_string_new (NULL);
  g_autofree char *line = NULL;

  g_return_if_fail (self != NULL);

  FORMAT_LINE (line);
  append_text (self->style, cell, line);
  g_ptr_array_add (self->cells, g_string_free (cell, FALSE));
}

static void
add_column (StkDocument *self, const char *title, guint8 numeric)
{
  stk_document_cell (self, "%s", title);
  g_byte_array_append (self->numeric, &numeric, 1);
}

void
stk_document_column (StkDocument *self, const char *title)
{
  g_return_if_fail (self != NULL);

  add_column (self, title, FALSE);
}

void
stk_document_number_column (StkDocument *self, const char *title)
{
  g_return_if_fail (self != NULL);

  add_column (self, title, TRUE);
}

static void
append_html_table (StkDocument *self)
{
  guint n_columns = self->numeric->len;

  g_string_append (self->out, "<div class=\"table\"><table>\n");
  for (guint i = 0; i < self->cells->len; i++)
    {
      const char *tag = i < n_columns ? "th" : "td";

      g_string_append_printf (self->out, "%s<%s%s>%s</%s>%s", i % n_columns == 0 ? "<tr>" : "", tag,
                              self->numeric->data[i % n_columns] ? " class=\"number\"" : "",
                              (char *) g_ptr_array_index (self->cells, i), tag,
                              i % n_columns == n_columns - 1 ? "</tr>\n" : "");
    }
  g_string_append (self->out, "</table></div>\n");
}

static void
append_row (StkDocument *self, char **cells, const guint *widths)
{
  gboolean markdown = self->style == STK_STYLE_MARKDOWN;
  GString *out = self->out;

  for (guint i = 0; i < self->numeric->len; i++)
    {
      guint gap = widths[i] - MIN (widths[i], stk_text_width (cells[i]));

      g_string_append (out, markdown ? (i > 0 ? " | " : "| ") : (i > 0 ? "  " : ""));
      append_repeated (out, ' ', self->numeric->data[i] ? gap : 0);
      g_string_append (out, cells[i]);
      append_repeated (out, ' ', self->numeric->data[i] ? 0 : gap);
    }
  while (!markdown && out->len > 0 && out->str[out->len - 1] == ' ')
    g_string_truncate (out, out->len - 1);
  g_string_append (out, markdown ? " |\n" : "\n");
}

static void
append_aligned_table (StkDocument *self)
{
  guint n_columns = self->numeric->len;
  g_autofree guint *widths = g_new0 (guint, n_columns);
  char **cells = (char **) self->cells->pdata;

  for (guint i = 0; i < self->cells->len; i++)
    widths[i % n_columns] = MAX (widths[i % n_columns],
                                 MIN (stk_text_width (cells[i]), MAX_PADDED_WIDTH));
  append_row (self, cells, widths);
  for (guint i = 0; self->style == STK_STYLE_MARKDOWN && i < n_columns; i++)
    {
      append_repeated (g_string_append_c (self->out, '|'), '-', widths[i] + 1);
      g_string_append_c (self->out, self->numeric->data[i] ? ':' : '-');
      g_string_append (self->out, i == n_columns - 1 ? "|\n" : "");
    }
  for (guint first = n_columns; first < self->cells->len; first += n_columns)
    append_row (self, cells + first, widths);
}

static void
drop_column_if_empty (StkDocument *self, guint column)
{
  guint n_columns = self->numeric->len, n_kept = 0;

  for (guint i = n_columns + column; i < self->cells->len; i += n_columns)
    if (*(char *) g_ptr_array_index (self->cells, i) != '\0')
      return;
  for (guint i = 0; i < self->cells->len; i++)
    {
      char *cell = g_steal_pointer (&self->cells->pdata[i]);

      if (i % n_columns != column)
        self->cells->pdata[n_kept++] = cell;
      else
        g_free (cell);
    }
  g_ptr_array_set_size (self->cells, n_kept);
  g_byte_array_remove_index (self->numeric, column);
}

void
stk_document_end_table (StkDocument *self)
{
  g_return_if_fail (self->numeric->len > 0 && self->cells->len % self->numeric->len == 0);

  for (guint column = self->numeric->len; column > 0; column--)
    drop_column_if_empty (self, column - 1);
  if (self->numeric->len > 0)
    {
      begin_block (self);
      (self->style == STK_STYLE_HTML ? append_html_table : append_aligned_table) (self);
    }
  g_ptr_array_set_size (self->cells, 0);
  g_byte_array_set_size (self->numeric, 0);
}

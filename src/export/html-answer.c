#include "export/html-answer.h"

#include "analysis/summary/first-page.h"
#include "base/text.h"

static void
add_prose (StkDocument *doc, const char *css_class, const char *text)
{
  if (text == NULL || *text == '\0')
    return;
  g_string_append_printf (doc->out, "<div class=\"%s\">", css_class);
  stk_document_paragraph (doc, "%s", text);
  g_string_append (doc->out, "</div>\n");
}

static void
add_costs (StkDocument *doc, const StkFirstPage *page)
{
  g_string_append (doc->out, "<div class=\"columns\">");
  for (guint i = 0; i < page->costs->len; i++)
    {
      const StkFigure *figure = g_ptr_array_index (page->costs, i);
      g_autofree char *value = stk_figure_format (figure);

      g_string_append (doc->out, "<div class=\"cost\">");
      add_prose (doc, "lead", value);
      stk_document_paragraph (doc, "%s", figure->label);
      g_string_append (doc->out, "</div>");
    }
  g_string_append (doc->out, "</div>\n");
}

static void
add_bar (StkDocument *doc, const StkPicture *picture, const StkPictureRow *row)
{
  g_autofree char *parts = stk_picture_describe_parts (picture, row);

  g_string_append (doc->out, "<div class=\"bar\">");
  for (guint i = 0; i < STK_PICTURE_MAX_PARTS; i++)
    if (row->parts[i] > 0)
      g_string_append_printf (doc->out, "<span style=\"width:%.1f%%;background:#%06x\"></span>",
                              100 * row->parts[i], stk_picture_get_colour (picture, i, FALSE));
  g_string_append (doc->out, "</div>");
  add_prose (doc, "small", parts);
}

static void
add_curve (StkDocument *doc, const StkPicture *picture, const GArray *curve)
{
  g_string_append_printf (
      doc->out,
      "<svg class=\"curve\" viewBox=\"0 0 %u 100\" preserveAspectRatio=\"none\">"
      "<polygon fill=\"#%06x\" points=\"0,100",
      curve->len - 1, stk_picture_get_colour (picture, 0, FALSE));
  for (guint i = 0; i < curve->len; i++)
    g_string_append_printf (doc->out, " %u,%.1f", i, 98 - 98 * g_array_index (curve, double, i));
  g_string_append_printf (doc->out, " %u,100\"/></svg>", curve->len - 1);
}

static void
add_picture (StkDocument *doc, const StkPicture *picture)
{
  g_string_append (doc->out, "<section>");
  stk_document_heading (doc, 3, "%s", picture->title);
  for (guint i = 0; i < picture->rows->len; i++)
    {
      const StkPictureRow *row = stk_picture_row (picture, i);
      g_autofree char *label = g_strconcat (row->label, row->at_fault ? " (at fault)" : "", NULL);

      if (i > 0 && picture->kind == STK_PICTURE_CHAIN)
        add_prose (doc, "arrow", "↓");
      g_string_append_printf (doc->out, "<div class=\"row%s\">", row->at_fault ? " marked" : "");
      add_prose (doc, "label", label);
      add_prose (doc, "detail", row->detail);
      if (row->curve != NULL)
        add_curve (doc, picture, row->curve);
      else if (picture->kind == STK_PICTURE_STATES || picture->kind == STK_PICTURE_STEPS)
        add_bar (doc, picture, row);
      g_string_append (doc->out, "</div>\n");
    }
  add_prose (doc, "small", picture->footnote);
  g_string_append (doc->out, "</section>\n");
}

static void
add_excerpt (StkDocument *doc, const char *title, const StkExcerpt *excerpt)
{
  stk_document_heading (doc, 3, "%s: %s", title, excerpt->place);
  g_string_append (doc->out, "<pre>");
  for (guint i = 0; i < excerpt->lines->len; i++)
    {
      gboolean marked = excerpt->first_line + i == excerpt->line;

      g_string_append_printf (doc->out, "%s%4u  ", marked ? "<b class=\"marked\">&gt;" : " ",
                              excerpt->first_line + i);
      stk_text_append_xml (doc->out, g_ptr_array_index (excerpt->lines, i));
      g_string_append (doc->out, marked ? "</b>\n" : "\n");
    }
  g_string_append (doc->out, "</pre>\n");
}

/* The page is made to be passed on, and a report from elsewhere can name any file on this computer.
 * So it quotes only Python source that is known to be what ran. */
static gboolean
may_quote (const StkExcerpt *excerpt)
{
  return excerpt != NULL && excerpt->remark == NULL && excerpt->is_python;
}

static void
add_source (StkDocument *doc, const StkFirstPage *page)
{
  g_string_append (doc->out, "<section>");
  add_excerpt (doc, page->excerpt_title, page->excerpt);
  if (may_quote (page->call))
    add_excerpt (doc, "Called From", page->call);
  g_string_append (doc->out, "</section>\n");
}

void
stk_html_add_answer (StkDocument *doc, const StkReport *report)
{
  g_return_if_fail (doc != NULL && doc->style == STK_STYLE_HTML && report != NULL);

  g_autoptr (StkFirstPage) page = stk_first_page_new (report);

  add_prose (doc, "note", report->note);
  add_prose (doc, "label", page->label);
  add_prose (doc, "lead", page->headline);
  add_prose (doc, "detail", page->explanation);
  add_costs (doc, page);
  g_string_append (doc->out, "<div class=\"columns\">");
  if (page->picture != NULL)
    add_picture (doc, page->picture);
  if (may_quote (page->excerpt))
    add_source (doc, page);
  g_string_append (doc->out, "</div>\n");
  if (page->finding != NULL && page->finding->advice != NULL)
    stk_document_paragraph (doc, "What to try: %s", page->finding->advice);
  for (guint i = 0; i < page->checks->len; i++)
    add_prose (doc, "small", g_ptr_array_index (page->checks, i));
}

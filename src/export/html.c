#include "export/html.h"

#include "base/locale.h"
#include "base/text.h"
#include "export/html-answer.h"
#include "export/selection.h"
#include "export/text/sections.h"
#include "formats/svg.h"
#include "model/profile/flame.h"

#define MAX_GRAPHS 16

/* The room that a graph takes for its heading and status line. */
#define MARGIN_ROWS 6

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }\n"
    "body { max-width: 1200px; margin: 2em auto; padding: 0 1em }\n"
    "h2 { margin-top: 1.8em } p, li { max-width: 56em }\n"
    "pre, code { font-size: 0.9em; background: #8882; border-radius: 4px }\n"
    "code { padding: 0.1em 0.3em } pre { padding: 0.8em }\n"
    "pre, .table { overflow-x: auto } .table { margin: 1em 0 }\n"
    "table { border-collapse: collapse }\n"
    "th, td { padding: 0.2em 0.8em; text-align: left; border-bottom: 1px solid #8884 }\n"
    ".number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }\n"
    "summary { cursor: pointer; padding: 0.3em 0 }\n"
    "iframe { width: 100%; border: 0; border-radius: 4px; background: white }\n"
    ".columns { display: flex; flex-wrap: wrap; gap: 1em; margin: 1em 0 }\n"
    ".columns > * { flex: 1 1 24em; min-width: 0 } div > p { margin: 0.2em 0 }\n"
    ".columns > .cost { flex-basis: 10em; border-left: 3px solid #8884; padding-left: 0.8em }\n"
    "section { border: 1px solid #8884; border-radius: 12px; padding: 0 1em 1em }\n"
    ".lead { font-size: 1.5em; font-weight: bold } .label { font-weight: bold }\n"
    ".small { font-size: 0.9em } .note { font-style: italic } .arrow { padding-left: 1em }\n"
    ".row { padding: 0.3em 0.6em; border-radius: 6px } .marked { background: #e5a50a33 }\n"
    ".bar { display: flex; gap: 1px; height: 1.2em } .curve { width: 100%; height: 8em }\n"
    "</style>\n<title>";

/* What surrounds a graph in its frame. The graph fills the width without scaling its text, also
 * when the frame gets its size only after loading. */
static const char before_graph[] = "<!DOCTYPE html><body style=margin:0>";
static const char after_graph[] =
    "<script>const graph = document.querySelector('svg');"
    "graph.removeAttribute('viewBox');"
    "graph.setAttribute('width', '100%');"
    "new ResizeObserver(() => dispatchEvent(new Event('resize'))).observe(document.body)</script>";

/* Each graph is a document of its own, because its script expects to be alone in one. */
static void
add_tree (GString *out, const char *label, const StkTree *tree, const guint32 *colours,
          gboolean open)
{
  g_autoptr (GBytes) svg = NULL;
  g_autofree char *source = NULL;

  if (tree->nodes[STK_ROOT].total == 0)
    return;
  svg = stk_svg_from_tree (tree, &(StkSvgOptions){ .colours = colours });
  source = g_strdup_printf ("%s%.*s%s", before_graph, (int) g_bytes_get_size (svg),
                            (const char *) g_bytes_get_data (svg, NULL), after_graph);

  g_string_append_printf (out, "<details%s><summary>", open ? " open" : "");
  stk_text_append_xml (out, label);
  stk_text_append_xml (g_string_append (out, "</summary><iframe title=\""), label);
  g_string_append_printf (out, "\" sandbox=\"allow-scripts allow-modals\" height=\"%u\" srcdoc=\"",
                          (tree->n_rows + MARGIN_ROWS) * STK_SVG_ROW_HEIGHT);
  stk_text_append_xml (out, source);
  g_string_append (out, "\"></iframe></details>\n");
}

static void
add_graph (StkPage *page, const char *label, const StkRecordedProcess *process, gboolean open)
{
  g_autoptr (GArray) threads = stk_select_focus (page->report, &page->options->query, process);
  g_autoptr (StkTree) tree = NULL;
  StkQuery query = page->options->query;

  query.threads = threads;
  tree = stk_tree_new (page->profile, &query);
  add_tree (page->doc.out, label, tree, NULL, open);
}

static void
add_graphs (StkPage *page)
{
  g_autoptr (GArray) shown = stk_select_processes (page->report, MAX_GRAPHS);

  if (page->profile->total == 0)
    return;
  stk_document_heading (&page->doc, 2, "Flame graphs");
  stk_document_paragraph (&page->doc,
                          "A frame’s width is its share of the time, and what it calls lies below "
                          "it. Left to right is not time. Click a frame to zoom in.");
  add_graph (page, shown->len > 1 ? "All processes" : page->report->title, NULL, TRUE);
  for (guint i = 0; shown->len > 1 && i < shown->len; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (page->report->capture,
                                                               g_array_index (shown, guint32, i));

      add_graph (page, stk_report_get_label (page->report, process), process, FALSE);
    }
}

/* A report's sentences are in the locale in which it was opened, so it is analysed again. */
static StkReport *
translate (const StkReport *self)
{
  StkReport *english = stk_report_new_bare (self->capture, self->title);

  g_array_unref (english->sources);
  english->sources = g_array_ref (self->sources);
  g_ptr_array_unref (english->problems);
  english->problems = g_ptr_array_ref (self->problems);
  g_set_object (&english->folder, self->folder);
  english->note = g_strdup (self->note);
  english->partial = self->partial;
  stk_report_analyse (english);
  return english;
}

static void
begin (StkDocument *doc, const char *title)
{
  stk_text_append_xml (g_string_append (doc->out, head), title);
  g_string_append (doc->out, "</title>\n</head>\n<body>\n");
}

static char *
finish (StkDocument *doc)
{
  g_autofree char *body = stk_document_finish (doc);

  return g_strconcat (body, "</body>\n</html>\n", NULL);
}

char *
stk_report_to_html (const StkReport *self, const StkQuery *query)
{
  g_return_val_if_fail (self != NULL, NULL);

  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  g_autoptr (StkReport) english = translate (self);
  StkAnalyzeOptions options = STK_ANALYZE_OPTIONS_INIT;
  StkPage page;

  if (query != NULL)
    options.query = (StkQuery){ query->threads, query->from, query->to, query->python_only,
                                query->hide_libraries };

  stk_page_init (&page, STK_STYLE_HTML, english, &options);
  begin (&page.doc, self->title);
  stk_document_heading (&page.doc, 1, "%s", self->title);
  stk_html_add_answer (&page.doc, english);
  stk_section_after_verdict (&page);
  stk_section_problems (&page);
  stk_section_figures (&page);
  stk_section_caveats (&page);
  stk_section_range (&page);
  add_graphs (&page);
  stk_page_add_tables (&page);
  return finish (&page.doc);
}

static void
add_times (StkDocument *doc, const StkSpeed *speed)
{
  const double times[] = { speed->before, speed->after };

  for (guint i = 0; stk_speed_get_speedup (speed) > 0 && i < G_N_ELEMENTS (times); i++)
    {
      g_autofree char *time = stk_format_amount (STK_UNIT_SECONDS, times[i]);

      g_string_append_printf (
          doc->out,
          "<div class=\"row\">%s: %s<div class=\"bar\">"
          "<span style=\"width:%.1f%%;background:#3f86bd\"></span></div></div>\n",
          i == 0 ? "Before" : "After", time, 100 * times[i] / MAX (speed->before, speed->after));
    }
}

static void
add_differential_graph (StkDocument *doc, const StkReportDiff *self)
{
  g_autofree guint32 *colours = g_new (guint32, self->tree->n_nodes);

  for (guint32 i = 0; i < self->tree->n_nodes; i++)
    colours[i] = stk_flame_change_colour (stk_change_get_relative (&self->changes[i]), FALSE);
  add_tree (doc->out, "Flame graph: orange takes more time, blue less, and grey as much",
            self->tree, colours, TRUE);
}

static void
add_side (StkDocument *doc, const char *heading, const StkReport *side)
{
  g_autoptr (StkReport) english = translate (side);

  stk_document_heading (doc, 2, "%s: %s", heading, side->title);
  for (guint i = 0; side->partial && i < side->problems->len; i++)
    stk_document_paragraph (doc, "%s", (const char *) side->problems->pdata[i]);
  stk_html_add_answer (doc, english);
}

char *
stk_report_diff_to_html (const StkReportDiff *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  g_autofree char *heading = stk_report_diff_dup_heading (self);
  StkDocument doc;

  stk_document_init (&doc, STK_STYLE_HTML);
  begin (&doc, heading);
  stk_report_diff_add_answer (self, &doc);
  if (!self->of_peers)
    add_times (&doc, &self->speed);
  stk_report_diff_add_changes (self, &doc);
  add_differential_graph (&doc, self);
  if (!self->of_peers)
    add_side (&doc, "Before", self->before.report);
  add_side (&doc, self->of_peers ? "The whole job" : "After", self->after.report);
  return finish (&doc);
}

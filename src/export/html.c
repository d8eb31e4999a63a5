#include "export/html.h"

#include "base/locale.h"
#include "base/text.h"
#include "export/selection.h"
#include "export/text/sections.h"
#include "formats/svg.h"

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
add_graph (StkPage *page, const char *label, const StkRecordedProcess *process, gboolean open)
{
  g_autoptr (GArray) threads = stk_select_focus (page->report, &page->options->query, process);
  StkQuery query = page->options->query;

  g_autoptr (StkTree) tree = NULL;
  g_autoptr (GBytes) svg = NULL;
  g_autofree char *source = NULL;
  GString *out = page->doc.out;

  query.threads = threads;
  tree = stk_tree_new (page->profile, &query);
  if (tree->nodes[STK_ROOT].total == 0)
    return;
  svg = stk_svg_from_tree (tree, NULL);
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

char *
stk_report_to_html (const StkReport *self, const StkQuery *query)
{
  g_return_val_if_fail (self != NULL, NULL);

  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  g_autoptr (StkReport) english = stk_report_new (self->capture, self->title);
  StkAnalyzeOptions options = STK_ANALYZE_OPTIONS_INIT;
  StkReport report = *self;
  g_autofree char *body = NULL;
  StkPage page;

  report.analysis = english->analysis;
  report.verdict = stk_verdict_decide (english->analysis, stk_report_is_whole (self));
  report.labels = english->labels;
  if (query != NULL)
    options.query = (StkQuery){ .threads = query->threads, .python_only = query->python_only };

  stk_page_init (&page, STK_STYLE_HTML, &report, &options);
  stk_text_append_xml (g_string_append (page.doc.out, head), self->title);
  g_string_append (page.doc.out, "</title>\n</head>\n<body>\n");
  stk_section_answer (&page);
  stk_section_problems (&page);
  stk_section_figures (&page);
  stk_section_caveats (&page);
  add_graphs (&page);
  stk_page_add_tables (&page);
  body = stk_document_finish (&page.doc);
  return g_strconcat (body, "</body>\n</html>\n", NULL);
}

#include "config.h"

#include "formats/readers/svg-boxes.h"

#include "formats/input/preamble.h"
#include "formats/input/units.h"
#include "formats/limits.h"
#include "formats/readers/readers.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

/* The error text that the writers draw when they were given no stacks. */
#define NO_STACKS "No valid input provided to flamegraph"

typedef struct
{
  StkSvgGraph *graph;
  GString *title; /* the last one, until a box takes it */
  gboolean in_title;
  guint depth;
  guint64 pending; /* bytes since the last element */
} Scan;

gboolean
stk_is_flame_svg (StkHead head)
{
  const char *start = stk_preamble_find_end (head.text, "<");
  const char *svg = start != NULL ? strstr (start, "<svg") : NULL;

  return svg != NULL && g_strstr_len (start, svg - start, "<html") == NULL
         && (strstr (svg, "%)</title>") != NULL || strstr (svg, NO_STACKS) != NULL
             || strstr (svg, "id=\"details\"") != NULL || strstr (svg, "onload=\"init(") != NULL);
}

/* Cuts "label (1,234 samples, 5.6%)" down to its label. */
static gboolean
cut_figures (StkSvgGraph *graph, char *title, double *count)
{
  char *figures = strrchr (g_strstrip (title), '(');
  char *unit, *digit;

  if (figures == NULL || !g_ascii_isdigit (figures[1]) || !g_str_has_suffix (figures, "%)"))
    return FALSE;

  digit = figures;
  for (unit = figures + 1; *unit != ' ' && *unit != '\0'; unit++)
    if (*unit != ',')
      *digit++ = *unit;
  *digit = '\0';
  *count = g_ascii_strtod (figures, NULL);

  if (*unit++ == '\0')
    return FALSE;
  unit[strcspn (unit, ",")] = '\0';
  graph->per_second = stk_units_per_second (unit);
  figures[figures > title ? -1 : 0] = '\0';
  return *count < 1e19;
}

static double
get_number (const char **names, const char **values, const char *name)
{
  for (guint i = 0; names[i] != NULL; i++)
    if (g_str_equal (names[i], name))
      return g_ascii_strtod (values[i], NULL);
  return NAN;
}

static void
add_box (StkSvgGraph *graph, char *label, const char **names, const char **values)
{
  StkSvgBox box = { .x = get_number (names, values, "fg:x"),
                    .width = get_number (names, values, "fg:w"),
                    .y = get_number (names, values, "y") };

  if (!cut_figures (graph, label, &box.count))
    return;
  if (isnan (box.x) || isnan (box.width))
    {
      box.x = get_number (names, values, "x");
      box.width = get_number (names, values, "width");
    }
  if (!isfinite (box.x + box.width + box.y))
    {
      stk_reader_skip (graph->reader, _ ("A box lacks its position."));
      return;
    }

  /* A function may be called "all" too, so this is settled once the rows are known. */
  box.is_root = g_str_equal (label, "all");
  if (!box.is_root)
    box.label = stk_labels_find (graph->labels, label, strlen (label));
  if (stk_reader_reserve (graph->reader, STK_COST_BOX))
    g_array_append_val (graph->boxes, box);
}

static void
start_cb (GMarkupParseContext *context, const char *element, const char **names,
          const char **values, gpointer data, GError **error)
{
  Scan *scan = data;
  int line;

  g_markup_parse_context_get_position (context, &line, NULL);
  scan->graph->reader->line = line;
  scan->pending = 0;
  if (!stk_reader_check_nesting (scan->graph->reader, ++scan->depth))
    g_propagate_error (error, g_error_copy (scan->graph->reader->error));

  scan->in_title = g_str_equal (element, "title");
  if (scan->title->len > 0 && g_str_equal (element, "rect"))
    add_box (scan->graph, scan->title->str, names, values);
  g_string_truncate (scan->title, 0);
}

static void
end_cb (GMarkupParseContext *context, const char *element, gpointer data, GError **error)
{
  Scan *scan = data;

  scan->in_title = FALSE;
  scan->depth--;
}

static void
text_cb (GMarkupParseContext *context, const char *text, gsize length, gpointer data,
         GError **error)
{
  Scan *scan = data;

  if (scan->in_title)
    g_string_append_len (scan->title, text, length);
  else if (scan->graph->boxes->len == 0 && g_strstr_len (text, length, NO_STACKS) != NULL)
    scan->graph->has_no_stacks = TRUE;
}

void
stk_svg_parse_boxes (StkSvgGraph *graph)
{
  static const GMarkupParser parser = { start_cb, end_cb, text_cb };
  g_autoptr (GString) title = g_string_new (NULL);
  Scan scan = { graph, title };
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (&parser, 0, &scan, NULL);
  g_autoptr (GError) error = NULL;
  StkReader *reader = graph->reader;
  const char *piece;
  gsize length;

  stk_preamble_skip (reader, "<");
  while (piece = stk_feed_peek (reader->feed, 1, &length), length > 0)
    {
      scan.pending += length;
      if (!g_markup_parse_context_parse (context, piece, length, &error))
        {
          /* py-spy's last status line follows the graph when both go to stdout. */
          if (scan.depth > 0 || graph->boxes->len == 0)
            stk_reader_stop (reader, STK_FORMAT_ERROR_DAMAGED,
                             /* Translators: %s is the XML parser's own message. */
                             _ ("This is not valid XML (%s)."), error->message);
          return;
        }
      stk_feed_consume (reader->feed, length);
      if (!stk_reader_check_item_size (reader, scan.pending) || reader->error != NULL)
        return;
    }

  reader->byte = stk_feed_tell (reader->feed);
  if (!g_markup_parse_context_end_parse (context, NULL))
    stk_reader_stop_cut_off (reader);
}

#include "formats/svg.h"

#include "base/locale.h"
#include "base/text.h"
#include "formats/writers/marked-tree.h"
#include "formats/writers/spelling.h"
#include "model/profile/flame.h"

#include <gio/gio.h>
#include <math.h>
#include <string.h>

#define MARGIN 10
#define MIN_WIDTH 100

/* Labels are set in a 12-pixel monospace font, so their width is known without measuring. */
#define CELL_WIDTH 7.25
#define LABEL_PADDING 3

#define KEEP_ALL_BOXES 20000

/* Past this many boxes the narrowest are left out, and then the deepest rows. */
#define MAX_BOXES 120000
#define MAX_LABEL_CELLS 2000
#define MAX_SIZE (60 * 1000 * 1000)

typedef struct
{
  GString *out;
  const StkTree *tree;
  StkSvgOptions options;
  StkCounting counting;
  double inner_width;
  guint top; /* of the rows */
  guint n_rows;
  guint height;
} Drawing;

static double
to_count (const Drawing *drawing, double weight)
{
  return round (weight * drawing->counting.per_weight);
}

/* Both edges are rounded, so that children never add up to more than their parent. */
static double
count_node (const Drawing *drawing, const StkTreeNode *node)
{
  return to_count (drawing, node->start + node->total) - to_count (drawing, node->start);
}

static void
append_grouped (GString *out, double count)
{
  gsize start = out->len;

  g_string_append_printf (out, "%.0f", count);
  for (gsize end = out->len; end > start + 3; end -= 3)
    g_string_insert_c (out, end - 3, ',');
}

/* The longest start of `text` that takes at most `cells`. */
static gsize
measure_fitting (const char *text, int cells)
{
  const char *p = text;

  while (*p != '\0' && (cells -= 1 + g_unichar_iswide (g_utf8_get_char (p))) >= 0)
    p = g_utf8_next_char (p);
  return p - text;
}

/* The whole label, else the function's name, else the start of that. */
static void
append_fitted (GString *out, const char *label, const char *name, double width)
{
  int cells = fmin ((width - 2 * LABEL_PADDING) / CELL_WIDTH, G_MAXINT16);
  g_autofree char *text = NULL;

  if (cells < 3)
    return;

  text = stk_text_printable (label);
  if (text[measure_fitting (text, cells)] != '\0')
    {
      g_free (text);
      text = stk_text_printable (name);
    }
  if (text[measure_fitting (text, cells)] == '\0')
    {
      stk_text_append_xml (out, text);
      return;
    }
  text[measure_fitting (text, cells - 1)] = '\0';
  stk_text_append_xml (out, text);
  g_string_append (out, "…");
}

static void
append_title (const Drawing *drawing, guint32 index, const char *label)
{
  const StkTreeNode *nodes = drawing->tree->nodes;
  GString *out = drawing->out;

  g_string_append (out, "<title>");
  stk_text_append_xml (out, label);
  g_string_append (out, " (");
  append_grouped (out, count_node (drawing, &nodes[index]));
  if (index == STK_ROOT)
    g_string_append_printf (out, " %s, 100%%)</title>", drawing->counting.unit);
  else
    g_string_append_printf (out, " %s, %.2f%%)</title>", drawing->counting.unit,
                            100 * nodes[index].total / nodes[STK_ROOT].total);
}

static guint32
choose_colour (const StkSvgOptions *options, guint32 node, const StkFunction *function)
{
  if (options->colours != NULL)
    return options->colours[node];
  return stk_flame_colour (function != NULL && stk_function_is_mark (function) ? NULL : function,
                           options->dark);
}

static void
append_box (const Drawing *drawing, StkFlameBox box)
{
  const StkTree *tree = drawing->tree;
  const StkSvgOptions *options = &drawing->options;
  const StkTreeNode *node = &tree->nodes[box.node];
  const StkFunction *function = box.node == STK_ROOT
                                    ? NULL
                                    : stk_profile_function (tree->profile, node->frame.function);
  g_autofree char *label = stk_tree_format_node (tree, box.node);
  guint row = options->root_at_bottom ? drawing->n_rows - 1 - box.depth : box.depth;
  guint y = drawing->top + row * STK_SVG_ROW_HEIGHT;
  double to_percent = 100 / drawing->inner_width;
  GString *out = drawing->out;

  label[measure_fitting (label, MAX_LABEL_CELLS)] = '\0';
  g_string_append (out, "<g>");
  append_title (drawing, box.node, label);
  g_string_append_printf (
      out,
      "<rect x=\"%.4f%%\" y=\"%u\" width=\"%.4f%%\" height=\"%u\" fill=\"#%06x\" fg:x=\"%.0f\" "
      "fg:w=\"%.0f\"/><text x=\"%.4f%%\" y=\"%u.5\">",
      box.x * to_percent, y, box.width * to_percent, STK_SVG_ROW_HEIGHT - 1,
      choose_colour (options, box.node, function), to_count (drawing, node->start),
      count_node (drawing, node), (box.x + LABEL_PADDING) * to_percent, y + 11);
  append_fitted (out, label, function != NULL ? function->name : label, box.width);
  g_string_append (out, "</text></g>\n");
}

static void
append_script (GString *out)
{
  g_autoptr (GBytes) script = g_resources_lookup_data (
      "/io/github/stakeout/Stakeout/formats/flame-graph.js", 0, NULL);

  g_string_append_printf (out, "<script><![CDATA[\n%s]]></script>\n",
                          (const char *) g_bytes_get_data (script, NULL));
}

static void
append_controls (const Drawing *drawing)
{
  guint right = drawing->options.width - MARGIN, bottom = drawing->height - MARGIN;

  g_string_append_printf (drawing->out,
                          "<text id=\"unzoom\" x=\"%u\" y=\"42\"/>"
                          "<text id=\"search\" x=\"%u\" y=\"42\" text-anchor=\"end\"/>"
                          "<text id=\"details\" x=\"%u\" y=\"%u\"/>"
                          "<text id=\"matched\" x=\"50%%\" y=\"42\" text-anchor=\"middle\"/>\n",
                          MARGIN, right, MARGIN, bottom);
}

static void
append_opening (const Drawing *drawing)
{
  const StkSvgOptions *options = &drawing->options;
  const char *paper = options->dark ? "#1e1e1e" : "#ffffff";
  GString *out = drawing->out;

  g_string_append_printf (
      out,
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<svg version=\"1.1\" width=\"%u\" height=\"%u\" viewBox=\"0 0 %u %u\" "
      "xmlns=\"http://www.w3.org/2000/svg\" xmlns:fg=\"http://github.com/jonhoo/inferno\">\n"
      "<style>text{font:12px monospace;fill:%s}#title{font:bold 15px sans-serif}"
      "#frames rect{stroke:%s;stroke-width:.4}#frames text{pointer-events:none}"
      "#frames g,#search,#unzoom{cursor:pointer}#search,#unzoom{text-decoration:underline}"
      "#frames g:hover rect{stroke:%s;stroke-width:1}#frames .caller{opacity:.55}"
      "#frames .match rect{fill:%s}#frames .hidden{display:none}</style>\n"
      "<rect id=\"background\" width=\"100%%\" height=\"100%%\" fill=\"%s\"/>\n",
      options->width, drawing->height, options->width, drawing->height,
      options->dark ? "#ffffff" : "#000000", paper, options->dark ? "#ffffff" : "#000000",
      options->dark ? "#a0289f" : "#f07ef0", paper);

  if (options->title != NULL)
    {
      g_string_append (out, "<text id=\"title\" x=\"50%\" y=\"24\" text-anchor=\"middle\">");
      append_fitted (out, options->title, options->title, drawing->inner_width / 1.2);
      g_string_append (out, "</text>\n");
    }
  if (!options->still)
    append_controls (drawing);

  g_string_append_printf (
      out, "<svg id=\"frames\" x=\"%u\" width=\"%.0f\" total_samples=\"%.0f\">\n", MARGIN,
      drawing->inner_width, count_node (drawing, &drawing->tree->nodes[STK_ROOT]));
}

static gboolean
has_box_of_width (const GArray *boxes, double width)
{
  for (guint i = 0; i < boxes->len; i++)
    if (g_array_index (boxes, StkFlameBox, i).depth > 0
        && g_array_index (boxes, StkFlameBox, i).width >= width)
      return TRUE;
  return FALSE;
}

static GArray *
lay_out (Drawing *drawing)
{
  const StkSvgOptions *options = &drawing->options;
  double min_width = options->still ? 0.5 : drawing->tree->n_nodes > KEEP_ALL_BOXES ? 0.1 : 0;
  GArray *boxes;

  drawing->inner_width = options->width - 2 * MARGIN;
  for (;;)
    {
      boxes = stk_flame_layout (drawing->tree, options->focus, drawing->inner_width, min_width, 0,
                                options->max_rows > 0 ? options->max_rows - 1
                                                      : drawing->tree->n_rows);
      if (boxes->len <= MAX_BOXES || min_width >= 0.4)
        break;
      /* Where all are equally narrow, leaving them out would leave nothing. */
      if (!has_box_of_width (boxes, 2 * min_width))
        break;
      g_array_unref (boxes);
      min_width *= 2;
    }
  g_array_set_size (boxes, MIN (boxes->len, MAX_BOXES));

  /* py-spy's rows start at 52 too. */
  drawing->top = !options->still ? 52 : options->title != NULL ? 36 : MARGIN;
  drawing->n_rows = g_array_index (boxes, StkFlameBox, boxes->len - 1).depth + 1;
  drawing->height = drawing->top + drawing->n_rows * STK_SVG_ROW_HEIGHT
                    + (options->still ? MARGIN : 30);
  return boxes;
}

GBytes *
stk_svg_from_tree (const StkTree *tree, const StkSvgOptions *options)
{
  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  g_autoptr (GArray) boxes = NULL;
  Drawing drawing;

  g_return_val_if_fail (tree != NULL, NULL);

  drawing = (Drawing){ g_string_new (NULL), tree, .counting = stk_counting_choose (tree->profile) };
  if (options != NULL)
    drawing.options = *options;
  drawing.options.width = drawing.options.width > 0 ? MAX (drawing.options.width, MIN_WIDTH)
                                                    : STK_SVG_DEFAULT_WIDTH;

  boxes = lay_out (&drawing);
  append_opening (&drawing);
  for (guint i = 0; i < boxes->len && drawing.out->len < MAX_SIZE; i++)
    append_box (&drawing, g_array_index (boxes, StkFlameBox, i));
  g_string_append (drawing.out, "</svg>\n");
  if (!drawing.options.still)
    append_script (drawing.out);
  g_string_append (drawing.out, "</svg>\n");
  return g_string_free_to_bytes (drawing.out);
}

GBytes *
stk_svg_from_profile (StkProfile *profile, const StkQuery *query, const StkSvgOptions *options)
{
  g_autoptr (StkTree) tree = NULL;

  g_return_val_if_fail (profile != NULL, NULL);

  tree = stk_tree_new_marked (profile, query);
  return stk_svg_from_tree (tree, options);
}

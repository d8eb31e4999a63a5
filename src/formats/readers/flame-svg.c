/* Flame graphs from py-spy, inferno and flamegraph.pl. The tree is rebuilt from the boxes. */
#include "config.h"

#include "formats/input/labels.h"
#include "formats/input/preamble.h"
#include "formats/input/units.h"
#include "formats/readers/readers.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

/* Up to this total, not even py-spy finds a box too narrow to draw. */
#define ALWAYS_COMPLETE 1000

/* The error text that the writers draw when they were given no stacks. */
#define NO_STACKS "No valid input provided to flamegraph"

typedef struct
{
  double x, width, y;
  double count;
  StkLabel label;
  gboolean is_root;

  gboolean placed;
  double self;
  StkPath path;
} Box;

typedef struct
{
  StkReader *reader;
  StkLabels *labels;
  GArray *boxes;
  GString *title; /* the last one, until a box takes it */
  gboolean in_title;
  gboolean has_no_stacks;
  double per_second;
  guint depth;
  guint64 pending; /* bytes since the last element */
} Graph;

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
cut_figures (Graph *graph, char *title, double *count)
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
add_box (Graph *graph, const char **names, const char **values)
{
  char *label = graph->title->str;
  Box box = { .x = get_number (names, values, "fg:x"),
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
  g_array_append_val (graph->boxes, box);
}

static void
start_cb (GMarkupParseContext *context, const char *element, const char **names,
          const char **values, gpointer data, GError **error)
{
  Graph *graph = data;
  int line;

  g_markup_parse_context_get_position (context, &line, NULL);
  graph->reader->line = line;
  graph->pending = 0;
  if (!stk_reader_check_nesting (graph->reader, ++graph->depth))
    g_propagate_error (error, g_error_copy (graph->reader->error));

  graph->in_title = g_str_equal (element, "title");
  if (graph->title->len > 0 && g_str_equal (element, "rect"))
    add_box (graph, names, values);
  g_string_truncate (graph->title, 0);
}

static void
end_cb (GMarkupParseContext *context, const char *element, gpointer data, GError **error)
{
  Graph *graph = data;

  graph->in_title = FALSE;
  graph->depth--;
}

static void
text_cb (GMarkupParseContext *context, const char *text, gsize length, gpointer data,
         GError **error)
{
  Graph *graph = data;

  if (graph->in_title)
    g_string_append_len (graph->title, text, length);
  else if (graph->boxes->len == 0 && g_strstr_len (text, length, NO_STACKS) != NULL)
    graph->has_no_stacks = TRUE;
}

static void
parse_boxes (Graph *graph)
{
  static const GMarkupParser parser = { start_cb, end_cb, text_cb };
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (&parser, 0, graph, NULL);
  g_autoptr (GError) error = NULL;
  StkReader *reader = graph->reader;
  const char *piece;
  gsize length;

  stk_preamble_skip (reader, "<");
  while (piece = stk_source_peek (reader->source, 1, &length), length > 0)
    {
      graph->pending += length;
      if (!g_markup_parse_context_parse (context, piece, length, &error))
        {
          /* py-spy's last status line follows the graph when both go to stdout. */
          if (graph->depth > 0 || graph->boxes->len == 0)
            stk_reader_stop (reader, STK_FORMAT_ERROR_DAMAGED,
                             /* Translators: %s is the XML parser's own message. */
                             _ ("This is not valid XML (%s)."), error->message);
          return;
        }
      stk_source_consume (reader->source, length);
      if (!stk_reader_check_item_size (reader, graph->pending))
        return;
    }

  reader->byte = stk_source_tell (reader->source);
  if (!g_markup_parse_context_end_parse (context, NULL))
    stk_reader_stop_cut_off (reader);
}

static int
compare_boxes (gconstpointer data_a, gconstpointer data_b)
{
  const Box *a = data_a, *b = data_b;

  if (a->y != b->y)
    return a->y < b->y ? -1 : 1;
  if (a->x != b->x)
    return a->x < b->x ? -1 : 1;
  return (a->width > b->width) - (a->width < b->width);
}

/* Sorts row by row from the root, which may be drawn at the top or at the bottom. */
static gboolean
sort_from_root (GArray *array)
{
  Box *boxes = (Box *) array->data;
  const Box *last = &boxes[array->len - 1];

  g_array_sort (array, compare_boxes);
  if (last->is_root && (!boxes[0].is_root || last->count > boxes[0].count))
    {
      for (guint i = 0; i < array->len; i++)
        boxes[i].y = -boxes[i].y;
      g_array_sort (array, compare_boxes);
    }
  return boxes[0].is_root;
}

static double
get_overlap (const Box *a, const Box *b)
{
  return MIN (a->x + a->width, b->x + b->width) - MAX (a->x, b->x);
}

/* The box under the middle of `box`. flamegraph.pl rounds positions, so when that one is full, a
 * neighbour that touches `box` is the parent. */
static Box *
find_parent (const Box *box, Box **cursor, Box *row, Box *row_end)
{
  const double slack = 0.15;
  Box *parent;

  while (*cursor + 1 < row_end && (*cursor)[1].x <= box->x + box->width / 2)
    (*cursor)++;
  parent = *cursor;

  if (parent->self < box->count || get_overlap (parent, box) < -slack)
    for (Box *other = MAX (parent, row + 1) - 1; other < MIN (parent + 2, row_end); other++)
      if (other->self >= box->count && get_overlap (other, box) >= box->width - slack)
        return other;
  return parent->placed && get_overlap (parent, box) >= -slack ? parent : NULL;
}

static void
place_box (Graph *graph, Box *box, Box *parent)
{
  if (parent == NULL)
    {
      if (graph->reader->error == NULL)
        stk_reader_skip (graph->reader, _ ("A box stands on no other box."));
      return;
    }
  if (box->is_root)
    box->label = stk_labels_find (graph->labels, "all", 3);

  box->placed = TRUE;
  box->self = MIN (box->count, parent->self);
  box->path = stk_path_follow (parent->path, graph->reader->profile, box->label);
  parent->self -= box->self;
}

static void
place_boxes (Graph *graph)
{
  Box *above = (Box *) graph->boxes->data;
  Box *end = above + graph->boxes->len;
  guint depth = 0;

  above->placed = TRUE;
  above->self = above->count;
  for (Box *row = above + 1; row < end && stk_reader_check_depth (graph->reader, ++depth);)
    {
      Box *cursor = above, *box;

      for (box = row; box < end && box->y == row->y; box++)
        place_box (graph, box, find_parent (box, &cursor, above, row));
      above = row;
      row = box;
    }
}

/* What remains of the root or of a process box belongs to threads too narrow to be drawn. It goes
 * to a thread that was drawn, without frames, so that no thread is made up. */
static void
add_weights (Graph *graph)
{
  g_autoptr (GHashTable) threads = g_hash_table_new (NULL, NULL); /* by process mark */

  /* Threads are numbered from the left. */
  for (guint i = 0; i < graph->boxes->len; i++)
    if (g_array_index (graph->boxes, Box, i).path.thread != 0)
      stk_labels_get_thread (graph->labels, g_array_index (graph->boxes, Box, i).path);

  for (guint i = graph->boxes->len; i > 0; i--)
    {
      const Box *box = &g_array_index (graph->boxes, Box, i - 1);
      gpointer process = GUINT_TO_POINTER (box->path.process);
      gpointer thread;

      if (box->self <= 0)
        continue;
      if (box->path.node != STK_ROOT || box->path.thread != 0
          || !g_hash_table_lookup_extended (threads, process, NULL, &thread))
        thread = GUINT_TO_POINTER (stk_labels_get_thread (graph->labels, box->path));

      g_hash_table_insert (threads, process, thread);
      g_hash_table_insert (threads, NULL, thread);
      stk_profile_add_weight (graph->reader->profile, GPOINTER_TO_UINT (thread), box->path.node,
                              box->self / MAX (graph->per_second, 1), 0);
    }
}

/* If a box of one sample was wide enough, then all were. */
static gboolean
may_be_pruned (const GArray *boxes)
{
  for (guint i = 0; i < boxes->len; i++)
    if (g_array_index (boxes, Box, i).count <= 1)
      return FALSE;
  return g_array_index (boxes, Box, 0).count > ALWAYS_COMPLETE;
}

void
stk_read_flame_svg (StkReader *reader)
{
  g_autoptr (StkLabels) labels = stk_labels_new (reader, stk_labels_parse_common);
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (Box));
  g_autoptr (GString) title = g_string_new (NULL);
  Graph graph = { reader, labels, boxes, title };

  parse_boxes (&graph);
  stk_reader_forget_place (reader);

  if (boxes->len == 0)
    {
      if (!graph.has_no_stacks)
        stk_reader_stop (reader, STK_FORMAT_ERROR_NOT_A_PROFILE,
                         _ ("This picture is not a flame graph."));
    }
  else if (!sort_from_root (boxes))
    stk_reader_stop (reader, STK_FORMAT_ERROR_DAMAGED,
                     _ ("The flame graph lacks its root, “all”."));
  else
    {
      place_boxes (&graph);
      add_weights (&graph);
      stk_labels_finish (labels);
      reader->profile->unit = graph.per_second > 0 ? STK_UNIT_SECONDS : STK_UNIT_SAMPLES;
      reader->profile->caveats = may_be_pruned (boxes) ? STK_CAVEAT_PRUNED : 0;
    }
}

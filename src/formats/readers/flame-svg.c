/* Flame graphs from py-spy, inferno and flamegraph.pl. The tree is rebuilt from the boxes. */
#include "config.h"

#include "base/order.h"
#include "formats/readers/readers.h"
#include "formats/readers/svg-boxes.h"

#include <glib/gi18n.h>

/* Up to this total, not even py-spy finds a box too narrow to draw. */
#define ALWAYS_COMPLETE 1000

static int
compare_boxes (gconstpointer data_a, gconstpointer data_b)
{
  const StkSvgBox *a = data_a, *b = data_b;

  if (a->y != b->y)
    return a->y < b->y ? -1 : 1;
  if (a->x != b->x)
    return a->x < b->x ? -1 : 1;
  return stk_compare_numbers (a->width, b->width);
}

/* Sorts row by row from the root, which may be drawn at the top or at the bottom. */
static gboolean
sort_from_root (GArray *array)
{
  StkSvgBox *boxes = (StkSvgBox *) array->data;
  const StkSvgBox *last = &boxes[array->len - 1];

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
get_overlap (const StkSvgBox *a, const StkSvgBox *b)
{
  return MIN (a->x + a->width, b->x + b->width) - MAX (a->x, b->x);
}

/* The box under the middle of `box`. flamegraph.pl rounds positions, so when that one is full, a
 * neighbour that touches `box` is the parent. */
static StkSvgBox *
find_parent (const StkSvgBox *box, StkSvgBox **cursor, StkSvgBox *row, StkSvgBox *row_end)
{
  const double slack = 0.15;
  StkSvgBox *parent;

  while (*cursor + 1 < row_end && (*cursor)[1].x <= box->x + box->width / 2)
    (*cursor)++;
  parent = *cursor;

  if (parent->self < box->count || get_overlap (parent, box) < -slack)
    for (StkSvgBox *other = MAX (parent, row + 1) - 1; other < MIN (parent + 2, row_end); other++)
      if (other->self >= box->count && get_overlap (other, box) >= box->width - slack)
        return other;
  return parent->placed && get_overlap (parent, box) >= -slack ? parent : NULL;
}

static void
place_box (StkSvgGraph *graph, StkSvgBox *box, StkSvgBox *parent)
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
place_boxes (StkSvgGraph *graph)
{
  StkSvgBox *above = (StkSvgBox *) graph->boxes->data;
  StkSvgBox *end = above + graph->boxes->len;
  guint depth = 0;

  above->placed = TRUE;
  above->self = above->count;
  for (StkSvgBox *row = above + 1; row < end && stk_reader_check_depth (graph->reader, ++depth);)
    {
      StkSvgBox *cursor = above, *box;

      for (box = row; box < end && box->y == row->y; box++)
        place_box (graph, box, find_parent (box, &cursor, above, row));
      above = row;
      row = box;
    }
}

/* What remains of the root or of a process box belongs to threads too narrow to be drawn. It goes
 * to a thread that was drawn, without frames, so that no thread is made up. */
static void
add_weights (StkSvgGraph *graph)
{
  g_autoptr (GHashTable) threads = g_hash_table_new (NULL, NULL); /* by process mark */

  /* Threads are numbered from the left. */
  for (guint i = 0; i < graph->boxes->len; i++)
    if (g_array_index (graph->boxes, StkSvgBox, i).path.thread != 0)
      stk_labels_get_thread (graph->labels, g_array_index (graph->boxes, StkSvgBox, i).path);

  for (guint i = graph->boxes->len; i > 0; i--)
    {
      const StkSvgBox *box = &g_array_index (graph->boxes, StkSvgBox, i - 1);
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
    if (g_array_index (boxes, StkSvgBox, i).count <= 1)
      return FALSE;
  return g_array_index (boxes, StkSvgBox, 0).count > ALWAYS_COMPLETE;
}

void
stk_read_flame_svg (StkReader *reader)
{
  g_autoptr (StkLabels) labels = stk_labels_new (reader, stk_labels_parse_common);
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (StkSvgBox));
  StkSvgGraph graph = { reader, labels, boxes };

  stk_svg_parse_boxes (&graph);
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

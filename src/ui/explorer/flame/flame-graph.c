#include "config.h"

#include "ui/explorer/flame/flame-graph.h"

#include "model/profile/flame.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"

#include <glib/gi18n.h>
#include <math.h>

#define MIN_BOX_WIDTH 2.0
#define CONTEXT_ROWS 2
#define MAX_ROW_STRETCH 3

struct _StkFlameGraph
{
  StkCanvas parent_instance;
  StkFlamePicture picture;
  GtkWidget *menu;
  gboolean root_at_bottom;

  guint32 zoom;
  guint32 cursor;
  guint32 hover;
  guint32 function;
};

enum
{
  ZOOMED,
  POINTED,
  FRAME_PICKED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (StkFlameGraph, stk_flame_graph, STK_TYPE_CANVAS)

static const StkTreeNode *
node_of (StkFlameGraph *self, guint32 node)
{
  return &self->picture.tree->nodes[node];
}

static double
row_top (StkFlameGraph *self, const StkViewport *view, int row_height, guint32 depth)
{
  double from_root = (double) depth * row_height;

  return (self->root_at_bottom ? view->content_height - row_height - from_root : from_root)
         - view->y;
}

static guint32
depth_at (StkFlameGraph *self, const StkViewport *view, double y)
{
  double from_root = self->root_at_bottom ? view->content_height - view->y - y : view->y + y;

  return MAX (from_root, 0) / stk_flame_graph_get_row_height (self);
}

/* On whole pixels, with a gap to the next box where there is room for one. */
static graphene_rect_t
snap (double x, double width, double y, int row_height)
{
  double left = round (x), pixels = round (x + width) - left;

  return stk_rect (left, y, pixels > 2 ? pixels - 1 : MAX (pixels, 1), row_height - 1);
}

static graphene_rect_t
box_of (StkFlameGraph *self, const StkViewport *view, guint32 node)
{
  const StkTreeNode *zoom = node_of (self, self->zoom), *shown = node_of (self, node);
  int row_height = stk_flame_graph_get_row_height (self);
  double scale = zoom->total > 0 ? view->width / zoom->total : 0;
  double y = row_top (self, view, row_height, shown->depth);

  if (shown->depth <= zoom->depth)
    return snap (0, view->width, y, row_height);
  return snap ((shown->start - zoom->start) * scale, shown->total * scale, y, row_height);
}

static guint32
node_at (StkFlameGraph *self, double x, double y)
{
  StkViewport view = stk_canvas_get_viewport (STK_CANVAS (self));

  if (self->picture.tree == NULL || x < 0 || x >= view.width)
    return STK_NONE;

  const StkTreeNode *zoom = node_of (self, self->zoom);
  guint32 depth = depth_at (self, &view, y);

  if (depth >= self->picture.tree->n_rows)
    return STK_NONE;
  return stk_tree_node_at (self->picture.tree, depth,
                           zoom->start + zoom->total * (x + 0.5) / (view.width + 1));
}

/* Whether it is a caller or a callee of the zoomed node, or that node. */
static gboolean
is_in_zoom (StkFlameGraph *self, guint32 node)
{
  guint32 deeper = MAX (node, self->zoom), other = MIN (node, self->zoom);

  while (deeper > other)
    deeper = node_of (self, deeper)->parent;
  return deeper == other;
}

static void
measure_content (StkCanvas *canvas, double *width, double *height)
{
  const StkTree *tree = STK_FLAME_GRAPH (canvas)->picture.tree;

  if (tree != NULL)
    *height = (double) tree->n_rows * stk_canvas_get_row_height (canvas);
}

static void
draw (StkCanvas *canvas, const StkPainter *painter, const StkViewport *view)
{
  StkFlameGraph *self = STK_FLAME_GRAPH (canvas);

  if (self->picture.tree == NULL)
    return;

  int row_height = stk_flame_graph_get_row_height (self);
  guint32 top = depth_at (self, view, 0), bottom = depth_at (self, view, view->height);
  g_autoptr (GArray) boxes = stk_flame_layout (self->picture.tree, self->zoom, view->width,
                                               MIN_BOX_WIDTH, MIN (top, bottom), MAX (top, bottom));

  for (guint i = 0; i < boxes->len; i++)
    {
      const StkFlameBox *box = &g_array_index (boxes, StkFlameBox, i);
      graphene_rect_t rect = snap (box->x, box->width, row_top (self, view, row_height, box->depth),
                                   row_height);

      stk_flame_picture_draw (&self->picture, painter, box->node, rect);
      if (box->node != STK_ROOT && node_of (self, box->node)->frame.function == self->function)
        stk_painter_outline (painter, rect, 2, painter->ink);
      else if (box->depth < node_of (self, self->zoom)->depth && !painter->high_contrast)
        stk_painter_fill (painter, rect, stk_rgba (stk_palette_background (painter->dark), 0.4f));
    }
}

static void
draw_overlay (StkCanvas *canvas, const StkPainter *painter, const StkViewport *view)
{
  StkFlameGraph *self = STK_FLAME_GRAPH (canvas);

  if (self->hover != STK_NONE)
    stk_painter_outline (painter, box_of (self, view, self->hover), 1, painter->ink);
  if (self->picture.tree != NULL && gtk_widget_has_visible_focus (GTK_WIDGET (self)))
    stk_painter_outline (painter, box_of (self, view, self->cursor), 3,
                         stk_rgba (stk_palette_accent (painter->dark), 1));
}

static char *
dup_tooltip (StkCanvas *canvas, double x, double y, graphene_rect_t *area)
{
  StkFlameGraph *self = STK_FLAME_GRAPH (canvas);
  StkViewport view = stk_canvas_get_viewport (canvas);
  guint32 node = node_at (self, x, y);

  if (node == STK_NONE || gtk_widget_get_visible (self->menu))
    return NULL;
  *area = box_of (self, &view, node);
  return stk_flame_picture_dup_tooltip (&self->picture, node);
}

static void
point_at (StkFlameGraph *self, guint32 hover)
{
  self->hover = hover;
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), hover == STK_NONE ? NULL : "pointer");
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit (self, signals[POINTED], 0);
}

static void
set_cursor (StkFlameGraph *self, guint32 node)
{
  g_autofree char *description = stk_flame_picture_describe (&self->picture, node);

  self->cursor = node;
  stk_canvas_describe (STK_CANVAS (self), description);
  point_at (self, STK_NONE);
}

static void
reveal_cursor (StkFlameGraph *self)
{
  StkCanvas *canvas = STK_CANVAS (self);
  StkViewport view = stk_canvas_get_viewport (canvas);
  int row_height = stk_flame_graph_get_row_height (self);
  double top = view.y + row_top (self, &view, row_height, node_of (self, self->cursor)->depth);

  stk_canvas_reveal (canvas, top - CONTEXT_ROWS * row_height,
                     top + (CONTEXT_ROWS + 1) * row_height);
}

static void
pick (StkFlameGraph *self, guint32 node)
{
  StkFrame frame = node_of (self, node)->frame;

  set_cursor (self, node);
  self->function = frame.function;
  stk_canvas_invalidate (STK_CANVAS (self));
  g_signal_emit (self, signals[FRAME_PICKED], 0, frame.function, frame.line);
}

static void
show_menu (StkFlameGraph *self, double x, double y)
{
  gtk_popover_set_pointing_to (GTK_POPOVER (self->menu), &(GdkRectangle){ x, y, 1, 1 });
  gtk_popover_popup (GTK_POPOVER (self->menu));
}

static void
motion_cb (StkFlameGraph *self, double x, double y)
{
  guint32 node = node_at (self, x, y);

  if (node != self->hover)
    point_at (self, node);
}

static void
leave_cb (StkFlameGraph *self)
{
  point_at (self, STK_NONE);
}

static void
released_cb (StkFlameGraph *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  guint32 node = node_at (self, x, y);
  guint button = gtk_gesture_single_get_current_button (gesture);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (node == STK_NONE || button > GDK_BUTTON_SECONDARY)
    return;
  pick (self, node);
  if (button == GDK_BUTTON_SECONDARY)
    show_menu (self, x, y);
  else
    stk_flame_graph_zoom (self, node);
}

static guint32
widest_callee (StkFlameGraph *self)
{
  const StkTreeNode *cursor = node_of (self, self->cursor);
  guint32 widest = STK_NONE;

  for (guint32 i = cursor->first_child; i - cursor->first_child < cursor->n_children; i++)
    if ((widest == STK_NONE || node_of (self, i)->total > node_of (self, widest)->total)
        && is_in_zoom (self, i))
      widest = i;
  return widest;
}

static guint32
neighbour (StkFlameGraph *self, int step)
{
  guint32 node = self->cursor + step;

  if (node >= self->picture.tree->n_nodes
      || node_of (self, node)->depth != node_of (self, self->cursor)->depth
      || !is_in_zoom (self, node))
    return STK_NONE;
  return node;
}

static void
move_to (StkFlameGraph *self, guint32 node)
{
  if (node == STK_NONE)
    return;
  pick (self, node);
  reveal_cursor (self);
}

static gboolean
key_pressed_cb (StkFlameGraph *self, guint key, guint code, GdkModifierType state)
{
  if (self->picture.tree == NULL || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)) != 0)
    return FALSE;

  StkViewport view = stk_canvas_get_viewport (STK_CANVAS (self));
  graphene_rect_t box = box_of (self, &view, self->cursor);

  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    move_to (self, neighbour (self, key == GDK_KEY_Left ? -1 : 1));
  else if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    move_to (self, (key == GDK_KEY_Up) == self->root_at_bottom
                       ? widest_callee (self)
                       : node_of (self, self->cursor)->parent);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
    stk_flame_graph_zoom (self, self->cursor);
  else if (key == GDK_KEY_BackSpace && self->zoom != STK_ROOT)
    stk_flame_graph_zoom (self, node_of (self, self->zoom)->parent);
  else if (key == GDK_KEY_Home || (key == GDK_KEY_Escape && self->zoom != STK_ROOT))
    {
      stk_flame_graph_zoom (self, STK_ROOT);
      move_to (self, key == GDK_KEY_Home ? STK_ROOT : self->cursor);
    }
  else if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && (state & GDK_SHIFT_MASK) != 0))
    show_menu (self, box.origin.x + box.size.width / 2, box.origin.y + box.size.height);
  else
    return FALSE;
  return TRUE;
}

static void
dispose (GObject *object)
{
  StkFlameGraph *self = STK_FLAME_GRAPH (object);

  g_clear_pointer (&self->menu, gtk_widget_unparent);
  stk_flame_picture_clear (&self->picture);
  G_OBJECT_CLASS (stk_flame_graph_parent_class)->dispose (object);
}

static void
stk_flame_graph_class_init (StkFlameGraphClass *klass)
{
  StkCanvasClass *canvas_class = STK_CANVAS_CLASS (klass);
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  canvas_class->measure_content = measure_content;
  canvas_class->draw = draw;
  canvas_class->draw_overlay = draw_overlay;
  canvas_class->dup_tooltip = dup_tooltip;
  signals[ZOOMED] = g_signal_new ("zoomed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 0);
  signals[POINTED] = g_signal_new ("pointed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                   G_TYPE_NONE, 0);
  signals[FRAME_PICKED] = g_signal_new ("frame-picked", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                        NULL, G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_UINT);
}

static void
stk_flame_graph_init (StkFlameGraph *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *motion = gtk_event_controller_motion_new ();

  self->hover = self->function = STK_NONE;
  self->menu = g_object_new (GTK_TYPE_POPOVER_MENU, "has-arrow", FALSE, "halign", GTK_ALIGN_START,
                             NULL);
  gtk_widget_set_parent (self->menu, widget);
  stk_widget_set_label (self, _ ("Flame graph"));
  stk_follow (motion, "leave", leave_cb, self);
  stk_listen (self, motion, "motion", motion_cb);
  stk_listen (self, gtk_event_controller_key_new (), "key-pressed", key_pressed_cb);
  stk_listen (self, g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, NULL), "released",
              released_cb);
}

const StkFlamePicture *
stk_flame_graph_get_picture (StkFlameGraph *self)
{
  g_return_val_if_fail (STK_IS_FLAME_GRAPH (self), NULL);

  return &self->picture;
}

void
stk_flame_graph_set_tree (StkFlameGraph *self, StkTree *tree, StkChange *changes,
                          StkDiffBasis basis)
{
  g_return_if_fail (STK_IS_FLAME_GRAPH (self));

  StkFlamePicture old = self->picture;
  gboolean follow = tree != NULL && old.tree != NULL;

  self->picture = (StkFlamePicture){ .tree = tree ? stk_tree_ref (tree) : NULL,
                                     .changes = changes,
                                     .basis = basis };
  if (follow && tree->profile == old.tree->profile)
    {
      self->picture.fills = g_steal_pointer (&old.fills);
      self->picture.matches = g_steal_pointer (&old.matches);
    }
  else
    {
      self->picture.fills = tree ? stk_fills_new (tree->profile) : NULL;
      self->function = STK_NONE;
    }
  self->zoom = follow ? stk_tree_follow (tree, old.tree, self->zoom) : STK_ROOT;
  self->cursor = follow ? stk_tree_follow (tree, old.tree, self->cursor) : STK_ROOT;
  self->hover = STK_NONE;
  stk_flame_picture_clear (&old);
  if (tree != NULL)
    set_cursor (self, is_in_zoom (self, self->cursor) ? self->cursor : self->zoom);
  stk_canvas_invalidate (STK_CANVAS (self));
}

void
stk_flame_graph_set_matches (StkFlameGraph *self, guint8 *matches)
{
  g_return_if_fail (STK_IS_FLAME_GRAPH (self));

  g_free (self->picture.matches);
  self->picture.matches = matches;
  stk_canvas_invalidate (STK_CANVAS (self));
}

void
stk_flame_graph_set_tints (StkFlameGraph *self, StkTints *tints)
{
  g_return_if_fail (STK_IS_FLAME_GRAPH (self));

  stk_tints_set (&self->picture.tints, tints);
  if (self->picture.tree != NULL)
    set_cursor (self, self->cursor);
  stk_canvas_invalidate (STK_CANVAS (self));
}

int
stk_flame_graph_get_row_height (StkFlameGraph *self)
{
  g_return_val_if_fail (STK_IS_FLAME_GRAPH (self), 0);

  int least = stk_canvas_get_row_height (STK_CANVAS (self));
  int n_rows = self->picture.tree != NULL ? (int) self->picture.tree->n_rows : 1;
  int fitting = gtk_widget_get_height (GTK_WIDGET (self)) / n_rows;

  return CLAMP (fitting, least, MAX_ROW_STRETCH * least);
}

void
stk_flame_graph_set_root_at_bottom (StkFlameGraph *self, gboolean root_at_bottom)
{
  g_return_if_fail (STK_IS_FLAME_GRAPH (self));

  self->root_at_bottom = root_at_bottom;
  stk_canvas_set_from_bottom (STK_CANVAS (self), root_at_bottom);
}

gboolean
stk_flame_graph_get_root_at_bottom (StkFlameGraph *self)
{
  g_return_val_if_fail (STK_IS_FLAME_GRAPH (self), FALSE);

  return self->root_at_bottom;
}

guint32
stk_flame_graph_get_zoom (StkFlameGraph *self)
{
  g_return_val_if_fail (STK_IS_FLAME_GRAPH (self), STK_NONE);

  return self->zoom;
}

void
stk_flame_graph_zoom (StkFlameGraph *self, guint32 node)
{
  g_return_if_fail (STK_IS_FLAME_GRAPH (self));

  if (node == self->zoom)
    return;
  self->zoom = node;
  set_cursor (self, is_in_zoom (self, self->cursor) ? self->cursor : node);
  stk_canvas_invalidate (STK_CANVAS (self));
  g_signal_emit (self, signals[ZOOMED], 0);
}

guint32
stk_flame_graph_get_cursor (StkFlameGraph *self)
{
  g_return_val_if_fail (STK_IS_FLAME_GRAPH (self), STK_NONE);

  return self->cursor;
}

guint32
stk_flame_graph_get_pointed (StkFlameGraph *self)
{
  g_return_val_if_fail (STK_IS_FLAME_GRAPH (self), STK_NONE);

  return self->hover != STK_NONE ? self->hover : self->cursor;
}

void
stk_flame_graph_select_function (StkFlameGraph *self, guint32 function)
{
  g_return_if_fail (STK_IS_FLAME_GRAPH (self));

  const StkTree *tree = self->picture.tree;

  self->function = function;
  stk_canvas_invalidate (STK_CANVAS (self));
  if (tree == NULL || function == STK_NONE || tree->nodes[self->cursor].frame.function == function)
    return;

  guint32 widest = stk_tree_find_widest (tree, function);

  if (widest == STK_NONE)
    return;
  if (!is_in_zoom (self, widest))
    stk_flame_graph_zoom (self, STK_ROOT);
  set_cursor (self, widest);
  reveal_cursor (self);
}

void
stk_flame_graph_set_menu (StkFlameGraph *self, GMenuModel *menu)
{
  g_return_if_fail (STK_IS_FLAME_GRAPH (self));

  gtk_popover_menu_set_menu_model (GTK_POPOVER_MENU (self->menu), menu);
}

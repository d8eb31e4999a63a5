#include "ui/explorer/common/canvas.h"

#include <adwaita.h>
#include <math.h>

typedef struct
{
  GtkAdjustment *adjustments[2]; /* by GtkOrientation */
  GskRenderNode *drawing;
  gboolean from_bottom;
} StkCanvasPrivate;

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (StkCanvas, stk_canvas, GTK_TYPE_WIDGET,
                                  G_ADD_PRIVATE (StkCanvas)
                                      G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

static void
redraw (StkCanvas *self)
{
  StkCanvasPrivate *priv = stk_canvas_get_instance_private (self);

  g_clear_pointer (&priv->drawing, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
set_adjustment (StkCanvas *self, GtkOrientation orientation, GtkAdjustment *adjustment)
{
  StkCanvasPrivate *priv = stk_canvas_get_instance_private (self);
  GtkAdjustment **slot = &priv->adjustments[orientation];

  if (*slot != NULL)
    g_signal_handlers_disconnect_by_data (*slot, self);
  g_clear_object (slot);
  *slot = g_object_ref_sink (adjustment ? adjustment : gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  g_signal_connect_object (*slot, "value-changed", G_CALLBACK (redraw), self, G_CONNECT_SWAPPED);
}

static void
configure (GtkAdjustment *adjustment, double page, double content, gboolean from_end)
{
  double value = gtk_adjustment_get_value (adjustment);

  content = MAX (content, page);
  if (from_end)
    value += content - page
             - (gtk_adjustment_get_upper (adjustment) - gtk_adjustment_get_page_size (adjustment));
  gtk_adjustment_configure (adjustment, value, 0, content, page * 0.1, page * 0.9, page);
}

static void
fit_adjustments (StkCanvas *self)
{
  StkCanvasPrivate *priv = stk_canvas_get_instance_private (self);
  int width = gtk_widget_get_width (GTK_WIDGET (self));
  int height = gtk_widget_get_height (GTK_WIDGET (self));
  double content_width = width, content_height = height;

  STK_CANVAS_GET_CLASS (self)->measure_content (self, &content_width, &content_height);
  configure (priv->adjustments[GTK_ORIENTATION_HORIZONTAL], width, content_width, FALSE);
  configure (priv->adjustments[GTK_ORIENTATION_VERTICAL], height, content_height,
             priv->from_bottom);
}

static void
size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  stk_canvas_invalidate (STK_CANVAS (widget));
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    gtk_popover_present (GTK_POPOVER (child));
}

static void
snapshot (GtkWidget *widget, GtkSnapshot *target)
{
  StkCanvas *self = STK_CANVAS (widget);
  StkCanvasPrivate *priv = stk_canvas_get_instance_private (self);
  StkCanvasClass *klass = STK_CANVAS_GET_CLASS (self);
  StkViewport view = stk_canvas_get_viewport (self);
  StkPainter painter = stk_painter_begin (widget, target, STK_FONT_SMALL);

  if (priv->drawing == NULL)
    {
      StkPainter recorder = painter;

      recorder.snapshot = gtk_snapshot_new ();
      klass->draw (self, &recorder, &view);
      priv->drawing = gtk_snapshot_free_to_node (recorder.snapshot);
    }
  if (priv->drawing != NULL)
    gtk_snapshot_append_node (target, priv->drawing);
  if (klass->draw_overlay != NULL)
    klass->draw_overlay (self, &painter, &view);
}

static gboolean
query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  StkCanvasClass *klass = STK_CANVAS_GET_CLASS (widget);
  graphene_rect_t area;
  g_autofree char *markup = keyboard || klass->dup_tooltip == NULL
                                ? NULL
                                : klass->dup_tooltip (STK_CANVAS (widget), x, y, &area);

  if (markup == NULL)
    return FALSE;
  gtk_tooltip_set_markup (tooltip, markup);
  gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){ area.origin.x, area.origin.y,
                                                      area.size.width + 1, area.size.height + 1 });
  return TRUE;
}

static void
css_changed (GtkWidget *widget, GtkCssStyleChange *change)
{
  GTK_WIDGET_CLASS (stk_canvas_parent_class)->css_changed (widget, change);
  redraw (STK_CANVAS (widget));
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  StkCanvasPrivate *priv = stk_canvas_get_instance_private (STK_CANVAS (object));

  if (id <= PROP_VADJUSTMENT)
    g_value_set_object (value, priv->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  if (id <= PROP_VADJUSTMENT)
    set_adjustment (STK_CANVAS (object), id - PROP_HADJUSTMENT, g_value_get_object (value));
}

static void
finalize (GObject *object)
{
  StkCanvasPrivate *priv = stk_canvas_get_instance_private (STK_CANVAS (object));

  g_clear_object (&priv->adjustments[GTK_ORIENTATION_HORIZONTAL]);
  g_clear_object (&priv->adjustments[GTK_ORIENTATION_VERTICAL]);
  g_clear_pointer (&priv->drawing, gsk_render_node_unref);
  G_OBJECT_CLASS (stk_canvas_parent_class)->finalize (object);
}

static void
stk_canvas_class_init (StkCanvasClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = get_property;
  object_class->set_property = set_property;
  object_class->finalize = finalize;
  widget_class->size_allocate = size_allocate;
  widget_class->snapshot = snapshot;
  widget_class->query_tooltip = query_tooltip;
  widget_class->css_changed = css_changed;
  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  gtk_widget_class_set_css_name (widget_class, "stkcanvas");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
stk_canvas_init (StkCanvas *self)
{
  set_adjustment (self, GTK_ORIENTATION_HORIZONTAL, NULL);
  set_adjustment (self, GTK_ORIENTATION_VERTICAL, NULL);
  g_signal_connect (self, "state-flags-changed", G_CALLBACK (gtk_widget_queue_draw), NULL);
  g_object_set (self, "focusable", TRUE, "has-tooltip", TRUE, "overflow", GTK_OVERFLOW_HIDDEN,
                "hexpand", TRUE, "vexpand", TRUE, NULL);
}

void
stk_canvas_invalidate (StkCanvas *self)
{
  g_return_if_fail (STK_IS_CANVAS (self));

  fit_adjustments (self);
  redraw (self);
}

StkViewport
stk_canvas_get_viewport (StkCanvas *self)
{
  g_return_val_if_fail (STK_IS_CANVAS (self), (StkViewport){ 0 });

  StkCanvasPrivate *priv = stk_canvas_get_instance_private (self);
  GtkAdjustment *across = priv->adjustments[GTK_ORIENTATION_HORIZONTAL];
  GtkAdjustment *down = priv->adjustments[GTK_ORIENTATION_VERTICAL];

  return (StkViewport){
    .x = gtk_adjustment_get_value (across),
    .y = round (gtk_adjustment_get_value (down)),
    .width = gtk_adjustment_get_page_size (across),
    .height = gtk_adjustment_get_page_size (down),
    .content_width = gtk_adjustment_get_upper (across),
    .content_height = gtk_adjustment_get_upper (down),
  };
}

void
stk_canvas_scroll_to (StkCanvas *self, double x, double y)
{
  g_return_if_fail (STK_IS_CANVAS (self));

  StkCanvasPrivate *priv = stk_canvas_get_instance_private (self);

  gtk_adjustment_set_value (priv->adjustments[GTK_ORIENTATION_HORIZONTAL], x);
  gtk_adjustment_set_value (priv->adjustments[GTK_ORIENTATION_VERTICAL], y);
}

void
stk_canvas_reveal (StkCanvas *self, double top, double bottom)
{
  g_return_if_fail (STK_IS_CANVAS (self));

  StkCanvasPrivate *priv = stk_canvas_get_instance_private (self);

  if (gtk_widget_get_height (GTK_WIDGET (self)) > 0)
    gtk_adjustment_clamp_page (priv->adjustments[GTK_ORIENTATION_VERTICAL], top, bottom);
}

void
stk_canvas_set_from_bottom (StkCanvas *self, gboolean from_bottom)
{
  g_return_if_fail (STK_IS_CANVAS (self));

  StkCanvasPrivate *priv = stk_canvas_get_instance_private (self);
  StkViewport view = stk_canvas_get_viewport (self);

  if (priv->from_bottom == from_bottom)
    return;
  priv->from_bottom = from_bottom;
  stk_canvas_scroll_to (self, view.x, view.content_height - view.height - view.y);
  redraw (self);
}

int
stk_canvas_get_row_height (StkCanvas *self)
{
  g_return_val_if_fail (STK_IS_CANVAS (self), 0);

  return stk_font_height (GTK_WIDGET (self), STK_FONT_SMALL) + 4;
}

void
stk_canvas_describe (StkCanvas *self, const char *text)
{
  g_return_if_fail (STK_IS_CANVAS (self));

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                  -1);
}

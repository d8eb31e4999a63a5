#include "ui/explorer/tables/cell.h"

#include "base/text.h"
#include "ui/explorer/common/widgets.h"

#define PADDING 6
#define SWATCH 10
#define EXPANDER 16
#define INDENT 10
#define STRIPE 3

struct _StkCell
{
  GtkWidget parent_instance;
  StkCellContent content;
  int digits;
  gboolean numeric;
};

static guint toggled_signal;

G_DEFINE_FINAL_TYPE (StkCell, stk_cell, GTK_TYPE_WIDGET)

static gboolean
is_rtl (StkCell *self)
{
  return gtk_widget_get_direction (GTK_WIDGET (self)) == GTK_TEXT_DIR_RTL;
}

/* `x` counts from the side where lines begin. */
static graphene_rect_t
strip (StkCell *self, double x, double width, double height)
{
  GtkWidget *widget = GTK_WIDGET (self);

  return stk_rect (is_rtl (self) ? gtk_widget_get_width (widget) - x - width : x,
                   (int) ((gtk_widget_get_height (widget) - height) / 2), width, height);
}

/* Levels too deep for the width start again at the margin, so that their names stay in view. */
static int
indent_of (StkCell *self)
{
  int levels = MAX (gtk_widget_get_width (GTK_WIDGET (self)) * 0.6 / INDENT, 1);

  return PADDING + (self->content.depth % levels) * INDENT;
}

static void
draw_expander (StkCell *self, const StkPainter *painter, int x)
{
  GtkWidget *widget = GTK_WIDGET (self);
  graphene_rect_t box = strip (self, x, EXPANDER, EXPANDER);
  g_autoptr (GtkIconPaintable) icon = gtk_icon_theme_lookup_icon (
      gtk_icon_theme_get_for_display (gtk_widget_get_display (widget)),
      self->content.expander == STK_EXPANDER_OPEN ? "pan-down-symbolic" : "pan-end-symbolic", NULL,
      EXPANDER, gtk_widget_get_scale_factor (widget), gtk_widget_get_direction (widget), 0);

  gtk_snapshot_save (painter->snapshot);
  gtk_snapshot_translate (painter->snapshot, &box.origin);
  gtk_symbolic_paintable_snapshot_symbolic (GTK_SYMBOLIC_PAINTABLE (icon), painter->snapshot,
                                            EXPANDER, EXPANDER, &painter->dim_ink, 1);
  gtk_snapshot_restore (painter->snapshot);
}

static void
snapshot (GtkWidget *widget, GtkSnapshot *target)
{
  StkCell *self = STK_CELL (widget);
  const StkCellContent *content = &self->content;
  StkPainter painter = stk_painter_begin (widget, target, STK_FONT_NORMAL);
  int width = gtk_widget_get_width (widget), height = gtk_widget_get_height (widget);
  double align = self->numeric != is_rtl (self) ? 1 : 0;
  double x = indent_of (self), bar = MIN (content->bar, 1) * (width - 4);

  if (content->text == NULL)
    return;
  if (content->expander > STK_EXPANDER_LEAF)
    draw_expander (self, &painter, x);
  if (content->expander != STK_EXPANDER_NONE)
    x += EXPANDER + 2;
  stk_painter_states (&painter,
                      stk_rect (PADDING, height - STRIPE - 1, width - 2 * PADDING, STRIPE),
                      content->states);
  if (bar >= 1)
    stk_painter_fill_rounded (
        &painter, strip (self, width - 2 - bar, bar, height - 6),
        stk_rgba (content->colour ? content->colour : stk_palette_accent (painter.dark),
                  content->colour ? 0.6f : 0.22f));
  else if (content->colour != 0 && !self->numeric)
    {
      stk_painter_fill_rounded (&painter, strip (self, x, SWATCH, SWATCH),
                                stk_rgba (content->colour, 1));
      x += SWATCH + PADDING;
    }
  x += stk_painter_text (&painter, strip (self, x, width - PADDING - x, height), content->text,
                         align, content->dim ? painter.dim_ink : painter.ink)
       + PADDING;

  painter.font = STK_FONT_SMALL;
  if (content->detail != NULL && width - x > 8 * PADDING)
    stk_painter_text (&painter, strip (self, x, width - PADDING - x, height), content->detail,
                      align, painter.dim_ink);
}

static void
measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = STK_CELL (widget)->digits * stk_font_digit_width (widget, STK_FONT_NORMAL)
               + 2 * PADDING;
  else
    *minimum = stk_font_height (widget, STK_FONT_NORMAL) + 8;
  *natural = *minimum;
}

static gboolean
query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  const StkCellContent *content = &STK_CELL (widget)->content;

  if (content->text == NULL || *content->text == '\0')
    return FALSE;

  g_autofree char *markup = stk_tooltip_markup (content->text, content->detail, NULL);

  gtk_tooltip_set_markup (tooltip, markup);
  return TRUE;
}

static void
pressed_cb (StkCell *self, int n_presses, double x, double y, GtkGesture *gesture)
{
  graphene_rect_t box = strip (self, indent_of (self) - PADDING, EXPANDER + 2 * PADDING, 0);

  if (self->content.expander <= STK_EXPANDER_LEAF || x < box.origin.x
      || x > box.origin.x + box.size.width)
    return;
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  g_signal_emit (self, toggled_signal, 0);
}

static void
finalize (GObject *object)
{
  g_free (STK_CELL (object)->content.text);
  g_free (STK_CELL (object)->content.detail);
  G_OBJECT_CLASS (stk_cell_parent_class)->finalize (object);
}

static void
stk_cell_class_init (StkCellClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  widget_class->snapshot = snapshot;
  widget_class->measure = measure;
  widget_class->query_tooltip = query_tooltip;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LABEL);
  toggled_signal = g_signal_new ("toggled", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
stk_cell_init (StkCell *self)
{
}

GtkWidget *
stk_cell_new (int digits, gboolean numeric)
{
  StkCell *self = g_object_new (STK_TYPE_CELL, "has-tooltip", !numeric, NULL);

  self->digits = digits;
  self->numeric = numeric;
  if (!numeric)
    stk_listen (self, GTK_EVENT_CONTROLLER (gtk_gesture_click_new ()), "pressed", pressed_cb);
  return GTK_WIDGET (self);
}

void
stk_cell_set_content (StkCell *self, const StkCellContent *content)
{
  g_return_if_fail (STK_IS_CELL (self));
  g_return_if_fail (content != NULL);

  GtkAccessible *accessible = GTK_ACCESSIBLE (self);

  if (g_strcmp0 (content->text, self->content.text) != 0)
    {
      g_autofree char *label = stk_text_printable (content->text);

      stk_widget_set_label (self, label);
    }
  if (content->expander > STK_EXPANDER_LEAF)
    gtk_accessible_update_state (accessible, GTK_ACCESSIBLE_STATE_EXPANDED,
                                 content->expander == STK_EXPANDER_OPEN, -1);
  else if (self->content.expander > STK_EXPANDER_LEAF)
    gtk_accessible_reset_state (accessible, GTK_ACCESSIBLE_STATE_EXPANDED);
  g_free (self->content.text);
  g_free (self->content.detail);
  self->content = *content;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

const char *
stk_cell_get_text (StkCell *self)
{
  g_return_val_if_fail (STK_IS_CELL (self), NULL);

  return self->content.text;
}

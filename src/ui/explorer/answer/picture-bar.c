#include "config.h"

#include "ui/explorer/answer/picture-bar.h"

#include "ui/explorer/common/painter.h"
#include "ui/explorer/common/widgets.h"

#include <glib/gi18n.h>
#include <math.h>

#define MIN_WIDTH 100
#define CURVE_HEIGHT 150
#define PADDING 5
#define LEAST_CUT_NAME 10 /* digits; less of a name says nothing */

struct _StkPictureBar
{
  GtkWidget parent_instance;
  const StkPicture *picture;
  const StkPictureRow *row;
};

G_DEFINE_FINAL_TYPE (StkPictureBar, stk_picture_bar, GTK_TYPE_WIDGET)

/* A name counts for more than a figure, which the width shows already. */
static void
draw_part (StkPictureBar *self, const StkPainter *painter, guint part, graphene_rect_t box)
{
  const char *name = self->picture->parts[part];
  guint32 fill = stk_picture_get_colour (self->picture, part, painter->dark);
  g_autofree char *both =
      name != NULL ? g_strdup_printf (_ ("%s %.0f%%"), name, 100 * self->row->parts[part]) : NULL;
  graphene_rect_t room = stk_rect (box.origin.x + PADDING, 0, box.size.width - 2 * PADDING,
                                   box.size.height);

  stk_painter_fill_rounded (painter, box, stk_rgba (fill, 1));
  if (painter->high_contrast)
    stk_painter_outline (painter, box, 1, painter->dim_ink);
  if (name != NULL
      && room.size.width
             >= MIN (stk_painter_text_width (painter, name),
                     LEAST_CUT_NAME * stk_font_digit_width (GTK_WIDGET (self), STK_FONT_SMALL)))
    stk_painter_text (painter, room,
                      stk_painter_text_width (painter, both) <= room.size.width ? both : name, 0,
                      stk_rgba (stk_palette_text_on (fill), 1));
}

static void
draw_parts (StkPictureBar *self, const StkPainter *painter, int width, int height)
{
  double sum = 0, left = 0;

  for (guint i = 0; i < STK_PICTURE_MAX_PARTS; i++)
    {
      double right = round (width * (sum += self->row->parts[i]));

      if (right > left)
        draw_part (self, painter, i, stk_rect (left, 0, MAX (right - left - 1, 1), height));
      left = right;
    }
}

static void
draw_curve (StkPictureBar *self, const StkPainter *painter, int width, int height)
{
  const GArray *curve = self->row->curve;
  GdkRGBA colour = stk_rgba (stk_picture_get_colour (self->picture, 0, painter->dark), 1);
  cairo_t *cr = gtk_snapshot_append_cairo (painter->snapshot,
                                           &GRAPHENE_RECT_INIT (0, 0, width, height));

  for (guint i = 0; i < curve->len; i++)
    cairo_line_to (cr, (double) width * i / (curve->len - 1),
                   height - PADDING - (height - 2 * PADDING) * g_array_index (curve, double, i));
  gdk_cairo_set_source_rgba (cr, &colour);
  cairo_stroke_preserve (cr);
  cairo_line_to (cr, width, height);
  cairo_line_to (cr, 0, height);
  colour.alpha = 0.3f;
  gdk_cairo_set_source_rgba (cr, &colour);
  cairo_fill (cr);
  cairo_destroy (cr);
}

static void
snapshot (GtkWidget *widget, GtkSnapshot *target)
{
  StkPictureBar *self = STK_PICTURE_BAR (widget);
  StkPainter painter = stk_painter_begin (widget, target, STK_FONT_SMALL);

  (self->row->curve != NULL ? draw_curve : draw_parts) (
      self, &painter, gtk_widget_get_width (widget), gtk_widget_get_height (widget));
}

static void
measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  StkPictureBar *self = STK_PICTURE_BAR (widget);

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = MIN_WIDTH;
  else if (self->row->curve != NULL)
    *minimum = CURVE_HEIGHT / (int) self->picture->rows->len;
  else
    *minimum = stk_font_height (widget, STK_FONT_SMALL) + 2 * PADDING;
  *natural = *minimum;
}

static void
stk_picture_bar_class_init (StkPictureBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->snapshot = snapshot;
  widget_class->measure = measure;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
stk_picture_bar_init (StkPictureBar *self)
{
  g_object_set (self, "hexpand", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
}

GtkWidget *
stk_picture_bar_new (const StkPicture *picture, const StkPictureRow *row)
{
  g_return_val_if_fail (picture != NULL && row != NULL, NULL);

  StkPictureBar *self = g_object_new (STK_TYPE_PICTURE_BAR, NULL);
  g_autofree char *parts = stk_picture_describe_parts (picture, row);

  self->picture = picture;
  self->row = row;
  stk_widget_set_label (self, *parts != '\0' ? parts : picture->title);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self), *parts != '\0' ? parts : NULL);
  return GTK_WIDGET (self);
}

#include "ui/explorer/common/painter.h"

#include "base/text.h"
#include "model/profile/flame.h"
#include "ui/compat.h"

#include <math.h>

#define MAX_LABELS 4000
#define MAX_LABEL_CHARS 400
#define MIN_LABELLED_WIDTH 28
#define RADIUS 3
#define PADDING 4

typedef struct
{
  PangoFontDescription *description;
  GHashTable *layouts;
  int height;
  int digit_width;
} Font;

typedef struct StkLabels
{
  PangoContext *context;
  guint serial;
  Font fonts[STK_N_FONTS];
} Labels;

static void
labels_free (gpointer data)
{
  Labels *self = data;

  for (guint i = 0; i < STK_N_FONTS; i++)
    {
      pango_font_description_free (self->fonts[i].description);
      g_hash_table_unref (self->fonts[i].layouts);
    }
  g_object_unref (self->context);
  g_free (self);
}

/* Valid until the next painter begins. */
static PangoLayout *
shape (Labels *self, StkFont font, const char *text)
{
  PangoLayout *layout = g_hash_table_lookup (self->fonts[font].layouts, text);

  if (layout != NULL)
    return layout;

  g_autofree char *printable = stk_text_printable (text);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  glong length = MIN (g_utf8_strlen (printable, -1), MAX_LABEL_CHARS);

  layout = pango_layout_new (self->context);
  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_font_description (layout, self->fonts[font].description);
  pango_layout_set_text (layout, printable,
                         g_utf8_offset_to_pointer (printable, length) - printable);
  g_hash_table_insert (self->fonts[font].layouts, g_strdup (text), layout);
  return layout;
}

static Labels *
labels_new (GtkWidget *widget)
{
  Labels *self = g_new0 (Labels, 1);

  /* Code and numbers read from left to right in every language. */
  self->context = gtk_widget_create_pango_context (widget);
  self->serial = pango_context_get_serial (gtk_widget_get_pango_context (widget));
  pango_context_set_base_dir (self->context, PANGO_DIRECTION_LTR);
  for (StkFont i = 0; i < STK_N_FONTS; i++)
    {
      Font *font = &self->fonts[i];
      PangoFontDescription *description = pango_font_description_copy (
          pango_context_get_font_description (self->context));
      double size = pango_font_description_get_size (description)
                    * (i == STK_FONT_SMALL ? 0.84 : 0.94);

      if (pango_font_description_get_size_is_absolute (description))
        pango_font_description_set_absolute_size (description, size);
      else
        pango_font_description_set_size (description, size);
      font->description = description;
      font->layouts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
      pango_layout_get_pixel_size (shape (self, i, "0"), &font->digit_width, &font->height);
    }
  return self;
}

static Labels *
labels_of (GtkWidget *widget)
{
  GtkWidget *owner = gtk_widget_get_root (widget) ? GTK_WIDGET (gtk_widget_get_root (widget))
                                                  : widget;
  Labels *self = g_object_get_data (G_OBJECT (owner), "stk-labels");

  if (self == NULL
      || self->serial != pango_context_get_serial (gtk_widget_get_pango_context (owner)))
    {
      self = labels_new (owner);
      g_object_set_data_full (G_OBJECT (owner), "stk-labels", self, labels_free);
    }
  return self;
}

StkPainter
stk_painter_begin (GtkWidget *widget, GtkSnapshot *snapshot, StkFont font)
{
  g_return_val_if_fail (GTK_IS_WIDGET (widget), (StkPainter){ 0 });

  StkPainter self = {
    .snapshot = snapshot,
    .labels = labels_of (widget),
    .font = font,
    .dark = stk_palette_is_dark (),
    .high_contrast = adw_style_manager_get_high_contrast (adw_style_manager_get_default ()),
  };

  if (g_hash_table_size (self.labels->fonts[font].layouts) > MAX_LABELS)
    g_hash_table_remove_all (self.labels->fonts[font].layouts);
  stk_widget_get_color (widget, &self.ink);
  self.dim_ink = self.faint_ink = self.ink;
  self.dim_ink.alpha *= self.high_contrast ? 0.9f : 0.65f;
  self.faint_ink.alpha *= self.high_contrast ? 0.3f : 0.1f;
  return self;
}

int
stk_font_height (GtkWidget *widget, StkFont font)
{
  g_return_val_if_fail (GTK_IS_WIDGET (widget), 0);

  return labels_of (widget)->fonts[font].height;
}

int
stk_font_digit_width (GtkWidget *widget, StkFont font)
{
  g_return_val_if_fail (GTK_IS_WIDGET (widget), 0);

  return labels_of (widget)->fonts[font].digit_width;
}

void
stk_painter_fill (const StkPainter *self, graphene_rect_t box, GdkRGBA colour)
{
  g_return_if_fail (self != NULL);

  if (box.size.width > 0 && box.size.height > 0)
    gtk_snapshot_append_color (self->snapshot, &colour, &box);
}

static GskRoundedRect
rounded (graphene_rect_t box)
{
  GskRoundedRect outline;

  return *gsk_rounded_rect_init_from_rect (&outline, &box, RADIUS);
}

void
stk_painter_fill_rounded (const StkPainter *self, graphene_rect_t box, GdkRGBA colour)
{
  GskRoundedRect outline = rounded (box);

  g_return_if_fail (self != NULL);

  gtk_snapshot_push_rounded_clip (self->snapshot, &outline);
  stk_painter_fill (self, box, colour);
  gtk_snapshot_pop (self->snapshot);
}

void
stk_painter_outline (const StkPainter *self, graphene_rect_t box, float width, GdkRGBA colour)
{
  GskRoundedRect outline = rounded (box);

  g_return_if_fail (self != NULL);

  gtk_snapshot_append_border (self->snapshot, &outline, (float[]){ width, width, width, width },
                              (GdkRGBA[]){ colour, colour, colour, colour });
}

void
stk_painter_states (const StkPainter *self, graphene_rect_t box, const double *weights)
{
  double total = 0, sum = 0, left = box.origin.x;

  g_return_if_fail (self != NULL && weights != NULL);

  for (StkState state = 0; state < STK_N_STATES; state++)
    total += weights[state];
  for (StkState state = 0; total > 0 && state < STK_N_STATES; state++)
    {
      double right = round (box.origin.x + box.size.width * (sum += weights[state]) / total);

      stk_painter_fill (self, stk_rect (left, box.origin.y, right - left, box.size.height),
                        stk_rgba (stk_flame_state_colour (state, self->dark), 1));
      left = right;
    }
}

static void
append_layout (const StkPainter *self, PangoLayout *layout, double x, double y, GdkRGBA colour)
{
  gtk_snapshot_save (self->snapshot);
  gtk_snapshot_translate (self->snapshot, &GRAPHENE_POINT_INIT (round (x), round (y)));
  gtk_snapshot_append_layout (self->snapshot, layout, &colour);
  gtk_snapshot_restore (self->snapshot);
}

double
stk_painter_text_width (const StkPainter *self, const char *text)
{
  int width;

  g_return_val_if_fail (self != NULL, 0);

  pango_layout_get_pixel_size (shape (self->labels, self->font, text), &width, NULL);
  return width;
}

/* Clips the shaped text between two characters, which is much faster than shaping it again. */
static void
append_cut (const StkPainter *self, PangoLayout *layout, graphene_rect_t box, double y,
            GdkRGBA colour)
{
  double room = box.size.width - stk_painter_text_width (self, "…");
  PangoLayoutLine *line = pango_layout_get_line_readonly (layout, 0);
  int index, edge;

  if (room <= 0)
    return;
  pango_layout_line_x_to_index (line, room * PANGO_SCALE, &index, NULL);
  pango_layout_line_index_to_x (line, index, FALSE, &edge);
  if (edge == 0)
    return;

  box.size.width = MIN (room, PANGO_PIXELS (edge));
  gtk_snapshot_push_clip (self->snapshot, &box);
  append_layout (self, layout, box.origin.x, y, colour);
  gtk_snapshot_pop (self->snapshot);
  append_layout (self, shape (self->labels, self->font, "…"), box.origin.x + box.size.width, y,
                 colour);
}

double
stk_painter_text (const StkPainter *self, graphene_rect_t box, const char *text, double align,
                  GdkRGBA colour)
{
  g_return_val_if_fail (self != NULL, 0);

  PangoLayout *layout = shape (self->labels, self->font, text);
  int width, height;

  pango_layout_get_pixel_size (layout, &width, &height);

  double y = box.origin.y + (box.size.height - height) / 2;

  if (width > box.size.width)
    append_cut (self, layout, box, y, colour);
  else
    append_layout (self, layout, box.origin.x + align * (box.size.width - width), y, colour);
  return MIN (width, box.size.width);
}

const char *
stk_painter_fit_name (const StkPainter *self, const StkFunction *function, double width)
{
  g_return_val_if_fail (function != NULL, NULL);

  if (function->qualname == NULL || width < MIN_LABELLED_WIDTH
      || stk_painter_text_width (self, function->qualname) > width - 2 * PADDING)
    return function->name;
  return function->qualname;
}

graphene_rect_t
stk_painter_frame (const StkPainter *self, graphene_rect_t box, guint32 fill, gboolean faded,
                   const char *name)
{
  g_return_val_if_fail (self != NULL, (graphene_rect_t){ 0 });

  if (faded)
    fill = stk_palette_fade (fill, self->dark);
  if (box.size.width < MIN_LABELLED_WIDTH)
    {
      stk_painter_fill (self, box, stk_rgba (fill, 1));
      return stk_rect (0, 0, 0, 0);
    }

  graphene_rect_t room = stk_rect (box.origin.x + PADDING, box.origin.y,
                                   box.size.width - 2 * PADDING, box.size.height);

  stk_painter_fill_rounded (self, box, stk_rgba (fill, 1));
  if (self->high_contrast)
    stk_painter_outline (self, box, 1, self->dim_ink);

  double used = stk_painter_text (self, room, name, 0,
                                  faded ? self->dim_ink : stk_rgba (stk_palette_text_on (fill), 1))
                + 2 * PADDING;

  room.origin.x += used;
  room.size.width -= used;
  return room;
}

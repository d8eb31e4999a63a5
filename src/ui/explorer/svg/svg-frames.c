#include "config.h"

#include "ui/explorer/svg/svg-frames.h"

#include "base/text.h"
#include "ui/explorer/common/palette.h"

#include <glib/gi18n.h>
#include <librsvg/rsvg.h>
#include <math.h>

#define MAX_ROWS 1000000
#define PADDING 4
#define MIN_LABEL_CHARS 3

/* Of a monospace character, in units of the font size. */
#define GLYPH_WIDTH 0.61

typedef struct
{
  StkSvgFrames *frames;
  GArray *tops; /* double, for each frame */
  GString *title;
  double row_height;
} Reader;

static const char *
attribute (const char **names, const char **values, const char *name)
{
  for (guint i = 0; names[i] != NULL; i++)
    if (g_str_equal (names[i], name))
      return values[i];
  return "";
}

static double
number (const char **names, const char **values, const char *name)
{
  double value = g_ascii_strtod (attribute (names, values, name), NULL);

  return isfinite (value) ? value : 0;
}

static void
start_element (GMarkupParseContext *context, const char *element, const char **names,
               const char **values, gpointer data, GError **error)
{
  Reader *self = data;
  GdkRGBA fill;

  if (g_str_equal (element, "g"))
    g_string_truncate (self->title, 0);
  if (!g_str_equal (element, "rect") || self->title->len == 0)
    return;
  if (!gdk_rgba_parse (&fill, attribute (names, values, "fill")))
    fill = stk_rgba (0xcccccc, 1);

  double top = number (names, values, "y");
  StkSvgFrame frame = {
    .x = number (names, values, "x"),
    .width = number (names, values, "width"),
    .fill = lround (fill.red * 255) << 16 | lround (fill.green * 255) << 8
            | lround (fill.blue * 255),
    .title = stk_text_printable (self->title->str),
  };

  self->row_height = MAX (number (names, values, "height"), 0) + 1;
  g_array_append_val (self->frames->frames, frame);
  g_array_append_val (self->tops, top);
  g_string_truncate (self->title, 0);
}

static void
read_text (GMarkupParseContext *context, const char *text, gsize length, gpointer data,
           GError **error)
{
  if (g_strcmp0 (g_markup_parse_context_get_element (context), "title") == 0)
    g_string_append_len (((Reader *) data)->title, text, length);
}

/* Some writers use percentages and some pixels, so all is measured against the outermost edges. */
static void
normalise (Reader *self)
{
  GArray *frames = self->frames->frames;
  double left = INFINITY, right = -INFINITY, top = INFINITY;

  for (guint i = 0; i < frames->len; i++)
    {
      const StkSvgFrame *frame = &g_array_index (frames, StkSvgFrame, i);

      left = MIN (left, frame->x);
      right = MAX (right, frame->x + frame->width);
      top = MIN (top, g_array_index (self->tops, double, i));
    }
  for (guint i = 0; i < frames->len; i++)
    {
      StkSvgFrame *frame = &g_array_index (frames, StkSvgFrame, i);

      frame->x = right > left ? (frame->x - left) / (right - left) : 0;
      frame->width = right > left ? frame->width / (right - left) : 0;
      frame->row = MIN (round ((g_array_index (self->tops, double, i) - top) / self->row_height),
                        MAX_ROWS);
      self->frames->n_rows = MAX (self->frames->n_rows, frame->row + 1);
      if (g_str_has_prefix (frame->title, "all (") && frame->width > 0.999)
        self->frames->root_at_bottom = frame->row > 0;
    }
}

static void
frame_clear (gpointer frame)
{
  g_free (((StkSvgFrame *) frame)->title);
}

StkSvgFrames *
stk_svg_frames_read (GBytes *svg, GError **error)
{
  static const GMarkupParser parser = { .start_element = start_element, .text = read_text };
  g_autoptr (GArray) tops = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GString) title = g_string_new (NULL);
  Reader self = { g_atomic_rc_box_new0 (StkSvgFrames), tops, title };
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (&parser, 0, &self, NULL);
  gsize size;
  const char *text = g_bytes_get_data (svg, &size);
  const char *start = size > 0 ? memchr (text, '<', size) : NULL;

  self.frames->frames = g_array_new (FALSE, FALSE, sizeof (StkSvgFrame));
  g_array_set_clear_func (self.frames->frames, frame_clear);
  if (start != NULL && !g_markup_parse_context_parse (context, start, text + size - start, error))
    g_clear_pointer (&self.frames, stk_svg_frames_unref);
  else if (tops->len == 0)
    {
      g_set_error_literal (error, G_MARKUP_ERROR, G_MARKUP_ERROR_EMPTY, _ ("It holds no frames."));
      g_clear_pointer (&self.frames, stk_svg_frames_unref);
    }
  else
    normalise (&self);
  return self.frames;
}

StkSvgFrames *
stk_svg_frames_ref (StkSvgFrames *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

static void
frames_clear (gpointer self)
{
  g_array_unref (((StkSvgFrames *) self)->frames);
}

void
stk_svg_frames_unref (StkSvgFrames *self)
{
  g_return_if_fail (self != NULL);

  g_atomic_rc_box_release_full (self, frames_clear);
}

const StkSvgFrame *
stk_svg_frames_find (const StkSvgFrames *self, guint row, double x)
{
  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->frames->len; i++)
    {
      const StkSvgFrame *frame = &g_array_index (self->frames, StkSvgFrame, i);

      if (frame->row == row && x >= frame->x && x < frame->x + frame->width)
        return frame;
    }
  return NULL;
}

/* The title without its figures, cut to `room` characters. */
static char *
dup_label (const char *title, glong room)
{
  const char *figures = g_strrstr (title, " (");
  glong length = g_utf8_strlen (title, figures ? figures - title : -1);
  g_autofree char *label = g_utf8_substring (title, 0, length > room ? room - 1 : length);

  return g_strconcat (label, length > room ? "…" : "", NULL);
}

static void
append_frame (GString *svg, const StkSvgFrame *frame, const StkSvgTile *tile, int font_size,
              gboolean faded)
{
  int left = lround (frame->x * tile->width);
  int width = lround ((frame->x + frame->width) * tile->width) - left;
  int top = (frame->row - tile->first_row) * tile->row_height;
  glong room = (width - 2 * PADDING) / (font_size * GLYPH_WIDTH);
  guint32 fill = stk_palette_mix (frame->fill, stk_palette_background (tile->dark),
                                  tile->dark ? 0.55 : 0.15);

  if (width < 1)
    return;
  fill = faded ? stk_palette_fade (fill, tile->dark) : fill;
  g_string_append_printf (svg, "<rect x='%d' y='%d' width='%d' height='%d' fill='#%06x'/>", left,
                          top, width > 2 ? width - 1 : width, tile->row_height - 1, fill);
  if (room < MIN_LABEL_CHARS)
    return;

  g_autofree char *label = dup_label (frame->title, room);

  g_string_append_printf (svg, "<text x='%d' y='%d' fill='#%06x'>", left + PADDING,
                          top + (tile->row_height + font_size) / 2 - 2, stk_palette_text_on (fill));
  stk_text_append_xml (svg, label);
  g_string_append (svg, "</text>");
}

static GdkTexture *
render (const GString *svg, int width, int height, GError **error)
{
  RsvgHandle *handle = rsvg_handle_new_from_data ((const guint8 *) svg->str, svg->len, error);

  if (handle == NULL)
    return NULL;

  gsize stride = (gsize) width * 4;
  guchar *pixels = g_malloc0 (stride * height);
  g_autoptr (GBytes) bytes = g_bytes_new_take (pixels, stride * height);
  cairo_surface_t *surface = cairo_image_surface_create_for_data (pixels, CAIRO_FORMAT_ARGB32,
                                                                  width, height, stride);
  cairo_t *cr = cairo_create (surface);
  gboolean drawn = rsvg_handle_render_document (handle, cr, &(RsvgRectangle){ 0, 0, width, height },
                                                error);

  g_object_unref (handle);
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
  return drawn ? gdk_memory_texture_new (width, height, GDK_MEMORY_DEFAULT, bytes, stride) : NULL;
}

GdkTexture *
stk_svg_frames_draw (const StkSvgFrames *self, const StkSvgTile *tile, const char *search,
                     GError **error)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (tile != NULL, NULL);

  g_autoptr (GString) svg = g_string_new (NULL);
  g_autofree char *folded = g_utf8_casefold (search, -1);
  int height = tile->n_rows * tile->row_height, font_size = tile->row_height * 0.64;

  g_string_printf (
      svg,
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='monospace' font-size='%d'>",
      tile->width, height, font_size);
  for (guint i = 0; i < self->frames->len; i++)
    {
      const StkSvgFrame *frame = &g_array_index (self->frames, StkSvgFrame, i);

      if (frame->row - tile->first_row < tile->n_rows)
        append_frame (svg, frame, tile, font_size, !stk_text_holds (frame->title, folded));
    }
  g_string_append (svg, "</svg>");
  return render (svg, tile->width * tile->scale, height * tile->scale, error);
}

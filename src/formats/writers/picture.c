#include "config.h"

#include "formats/error.h"
#include "formats/writers/writers.h"

#include <cairo-pdf.h>
#include <glib/gi18n.h>
#include <librsvg/rsvg.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (cairo_surface_t, cairo_surface_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (cairo_t, cairo_destroy)

static cairo_status_t
write_cb (void *data, const unsigned char *bytes, unsigned int length)
{
  StkSink *sink = data;

  g_string_append_len (sink->text, (const char *) bytes, length);
  return stk_sink_drain (sink) ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static gboolean
check (StkSink *sink, cairo_status_t status)
{
  if (status == CAIRO_STATUS_INVALID_SIZE)
    g_set_error (&sink->error, STK_FORMAT_ERROR, STK_FORMAT_ERROR_TOO_LARGE,
                 _ ("The flame graph is too large for a PNG image. Save it as SVG or PDF."));
  else if (status != CAIRO_STATUS_SUCCESS && sink->error == NULL)
    g_set_error (&sink->error, G_IO_ERROR, G_IO_ERROR_FAILED,
                 /* Translators: %s is the drawing library's own message. */
                 _ ("The picture could not be drawn (%s)."), cairo_status_to_string (status));
  return sink->error == NULL;
}

static void
draw (StkSink *sink, RsvgHandle *handle, cairo_surface_type_t type)
{
  g_autoptr (cairo_surface_t) surface = NULL;
  g_autoptr (cairo_t) cr = NULL;
  RsvgRectangle page = { 0 };

  rsvg_handle_get_intrinsic_size_in_pixels (handle, &page.width, &page.height);
  if (type == CAIRO_SURFACE_TYPE_PDF)
    surface = cairo_pdf_surface_create_for_stream (write_cb, sink, page.width, page.height);
  else
    surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, page.width, page.height);
  if (!check (sink, cairo_surface_status (surface)))
    return;

  cr = cairo_create (surface);
  if (!rsvg_handle_render_document (handle, cr, &page, &sink->error))
    return;

  if (type == CAIRO_SURFACE_TYPE_IMAGE)
    check (sink, cairo_surface_write_to_png_stream (surface, write_cb, sink));
  cairo_surface_finish (surface);
  check (sink, cairo_surface_status (surface));
}

static void
write_picture (StkSink *sink, GBytes *svg, cairo_surface_type_t type)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_bytes (svg);
  RsvgHandle *handle = rsvg_handle_new_from_stream_sync (stream, NULL, RSVG_HANDLE_FLAG_UNLIMITED,
                                                         sink->cancellable, &sink->error);

  if (handle != NULL)
    draw (sink, handle, type);
  g_clear_object (&handle);
}

void
stk_write_pdf (StkSink *sink, GBytes *svg)
{
  write_picture (sink, svg, CAIRO_SURFACE_TYPE_PDF);
}

void
stk_write_png (StkSink *sink, GBytes *svg)
{
  write_picture (sink, svg, CAIRO_SURFACE_TYPE_IMAGE);
}

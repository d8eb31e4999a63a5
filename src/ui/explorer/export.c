#include "config.h"

#include "ui/explorer/export.h"

#include "export/html.h"
#include "formats/write.h"
#include "ui/compat.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/flame/flame-graph.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <glib/gi18n.h>

#define PNG_SCALE 2

typedef struct
{
  StkReport *report;
  StkQuery *query;
  StkReportDiff *diff;
  StkExportFormat format;
  GFile *file;
  GBytes *drawing; /* what goes into the file */
  StkTree *tree;   /* of a flame graph, which is drawn in the thread */
  StkSvgOptions options;
} Export;

static void
export_free (gpointer data)
{
  Export *self = data;

  stk_report_unref (self->report);
  g_clear_pointer (&self->query, stk_query_free);
  g_clear_pointer (&self->diff, stk_report_diff_unref);
  g_clear_object (&self->file);
  g_clear_pointer (&self->drawing, g_bytes_unref);
  g_clear_pointer (&self->tree, stk_tree_unref);
  g_free ((gpointer) self->options.colours);
  g_free (self);
}

static StkFlameGraph *
find_graph (GtkWidget *widget)
{
  StkFlameGraph *found = STK_IS_FLAME_GRAPH (widget) ? STK_FLAME_GRAPH (widget) : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_get_mapped (child))
      found = find_graph (child);
  return found;
}

static void
capture_graph (Export *self, StkFlameGraph *graph)
{
  const StkFlamePicture *picture = stk_flame_graph_get_picture (graph);
  gboolean dark = stk_palette_is_dark ();
  guint32 *colours = g_new (guint32, picture->tree->n_nodes);

  for (guint32 i = 0; i < picture->tree->n_nodes; i++)
    {
      colours[i] = stk_flame_picture_get_fill (picture, i, dark);
      if (stk_flame_picture_is_faded (picture, i))
        colours[i] = stk_palette_fade (colours[i], dark);
    }
  self->tree = stk_tree_ref (picture->tree);
  self->options = (StkSvgOptions){
    .title = self->report->title,
    .dark = dark,
    .root_at_bottom = stk_flame_graph_get_root_at_bottom (graph),
    .focus = stk_flame_graph_get_zoom (graph),
    .colours = colours,
  };
}

static cairo_status_t
append_bytes (void *bytes, const unsigned char *data, unsigned int length)
{
  g_byte_array_append (bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *
create_surface (StkExportFormat format, GByteArray *bytes, int width, int height)
{
  if (format == STK_EXPORT_SVG)
    return cairo_svg_surface_create_for_stream (append_bytes, bytes, width, height);
  if (format == STK_EXPORT_PDF)
    return cairo_pdf_surface_create_for_stream (append_bytes, bytes, width, height);

  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_RGB24, width * PNG_SCALE,
                                                       height * PNG_SCALE);

  cairo_surface_set_device_scale (image, PNG_SCALE, PNG_SCALE);
  return image;
}

static GBytes *
capture_screen (GtkWidget *view, StkExportFormat format)
{
  int width = gtk_widget_get_width (view), height = gtk_widget_get_height (view);
  GdkRGBA background = stk_rgba (stk_palette_background (stk_palette_is_dark ()), 1);
  g_autoptr (GdkPaintable) paintable = gtk_widget_paintable_new (view);
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  GByteArray *bytes = g_byte_array_new ();
  cairo_surface_t *surface = create_surface (format, bytes, width, height);
  cairo_t *cr = cairo_create (surface);

  gtk_snapshot_append_color (snapshot, &background, &GRAPHENE_RECT_INIT (0, 0, width, height));
  gdk_paintable_snapshot (paintable, snapshot, width, height);

  GskRenderNode *node = gtk_snapshot_free_to_node (snapshot);

  gsk_render_node_draw (node, cr);
  gsk_render_node_unref (node);
  cairo_destroy (cr);
  if (format == STK_EXPORT_PNG)
    cairo_surface_write_to_png_stream (surface, append_bytes, bytes);
  cairo_surface_finish (surface);
  cairo_surface_destroy (surface);
  return g_byte_array_free_to_bytes (bytes);
}

static gboolean
save (Export *self, GError **error)
{
  StkOutput output = self->format == STK_EXPORT_PNG   ? STK_OUTPUT_PNG
                     : self->format == STK_EXPORT_PDF ? STK_OUTPUT_PDF
                                                      : STK_OUTPUT_SVG;

  if (self->format == STK_EXPORT_HTML)
    {
      char *html = self->diff != NULL ? stk_report_diff_to_html (self->diff)
                                      : stk_report_to_html (self->report, self->query);

      self->drawing = g_bytes_new_take (html, strlen (html));
    }
  if (self->tree != NULL)
    {
      g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();

      if (!stk_write_tree (stream, output, self->tree, &self->options, NULL, error)
          || !g_output_stream_close (stream, NULL, error))
        return FALSE;
      self->drawing = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (stream));
    }
  return g_file_replace_contents (self->file, g_bytes_get_data (self->drawing, NULL),
                                  g_bytes_get_size (self->drawing), NULL, FALSE, G_FILE_CREATE_NONE,
                                  NULL, NULL, error);
}

static void
save_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;

  if (save (data, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

/* The task has no source object, because its last reference may be dropped in its thread. */
static void
saved_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkWidget) window = data;
  const Export *self = g_task_get_task_data (G_TASK (result));
  g_autofree char *base = g_file_get_basename (self->file);
  g_autofree char *name = g_filename_display_name (base);
  g_autoptr (GError) error = NULL;
  gboolean saved = g_task_propagate_boolean (G_TASK (result), &error);
  g_autofree char *text = g_strdup_printf (saved ? _ ("Saved “%s”") : _ ("Could Not Save “%s”"),
                                           name);

  if (g_application_get_default () != NULL)
    g_application_release (g_application_get_default ());
  if (!gtk_widget_get_visible (window))
    return;
  if (saved)
    stk_widget_toast (window, text);
  else
    stk_alert (window, text, error->message);
}

static Export *
export_new (StkShown shown, StkExportFormat format)
{
  Export *self = g_new0 (Export, 1);

  self->report = stk_report_ref (shown.report);
  self->query = shown.query != NULL ? stk_query_copy (shown.query) : NULL;
  self->diff = shown.diff != NULL ? stk_report_diff_ref (shown.diff) : NULL;
  self->format = format;
  return self;
}

void
stk_export_view_to (GtkWidget *view, StkShown shown, StkExportFormat format, GFile *file)
{
  g_return_if_fail (GTK_IS_WIDGET (view));

  g_autoptr (GTask)
      task = g_task_new (NULL, NULL, saved_cb, g_object_ref (gtk_widget_get_root (view)));
  Export *self = export_new (shown, format);
  StkFlameGraph *graph = find_graph (view);

  self->file = g_object_ref (file);
  if (format != STK_EXPORT_HTML && graph != NULL
      && stk_flame_graph_get_picture (graph)->tree != NULL)
    capture_graph (self, graph);
  else if (format != STK_EXPORT_HTML)
    self->drawing = capture_screen (view, format);
  g_task_set_task_data (task, self, export_free);
  /* Quitting waits for the file. */
  if (g_application_get_default () != NULL)
    g_application_hold (g_application_get_default ());
  g_task_run_in_thread (task, save_thread);
}

static void
chosen_cb (GFile *file, gpointer view)
{
  const Export *wish = g_object_get_data (view, "stk-export");

  stk_export_view_to (view, (StkShown){ wish->report, wish->query, wish->diff }, wish->format,
                      file);
}

void
stk_export_view (GtkWidget *view, StkShown shown, StkExportFormat format)
{
  g_return_if_fail (GTK_IS_WIDGET (view));
  g_return_if_fail (shown.report != NULL);

  g_autofree char *name = g_strconcat (shown.report->title, stk_export_format_get_suffix (format),
                                       NULL);

  g_object_set_data_full (G_OBJECT (view), "stk-export", export_new (shown, format), export_free);
  stk_choose_save (view, _ ("Export"), g_strdelimit (name, "/\n", '-'), chosen_cb);
}

static void
summary_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Export *self = data;

  g_task_return_pointer (task,
                         self->diff != NULL ? stk_report_diff_to_summary (self->diff)
                                            : stk_report_to_summary (self->report, self->query),
                         g_free);
}

static void
summary_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkWidget) window = data;
  g_autofree char *summary = g_task_propagate_pointer (G_TASK (result), NULL);

  if (!gtk_widget_get_visible (window))
    return;
  gdk_clipboard_set_text (gtk_widget_get_clipboard (window), summary);
  stk_widget_toast (window, _ ("Summary copied"));
}

void
stk_copy_summary (GtkWidget *widget, StkShown shown)
{
  g_return_if_fail (GTK_IS_WIDGET (widget));

  g_autoptr (GTask)
      task = g_task_new (NULL, NULL, summary_cb, g_object_ref (gtk_widget_get_root (widget)));

  g_task_set_task_data (task, export_new (shown, STK_EXPORT_HTML), export_free);
  g_task_run_in_thread (task, summary_thread);
}

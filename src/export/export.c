#include "export/export.h"

#include "export/html.h"
#include "formats/write.h"

#include <string.h>

/* HTML needs the whole report. The other formats need only its profile. */
static const StkOutput outputs[] = {
  [STK_EXPORT_SVG] = STK_OUTPUT_SVG,
  [STK_EXPORT_PNG] = STK_OUTPUT_PNG,
  [STK_EXPORT_PDF] = STK_OUTPUT_PDF,
  [STK_EXPORT_COLLAPSED] = STK_OUTPUT_COLLAPSED,
  [STK_EXPORT_SPEEDSCOPE] = STK_OUTPUT_SPEEDSCOPE,
  [STK_EXPORT_CSV] = STK_OUTPUT_CSV,
  [STK_EXPORT_PPROF] = STK_OUTPUT_PPROF,
};

gboolean
stk_export_format_from_string (const char *name, StkExportFormat *format)
{
  StkOutput output;

  *format = STK_EXPORT_HTML;
  if (!stk_output_from_name (name, &output))
    return g_str_equal (name, "html");
  for (*format = 0; outputs[*format] != output;)
    ++*format;
  return TRUE;
}

const char *
stk_export_format_get_suffix (StkExportFormat format)
{
  return format == STK_EXPORT_HTML ? ".html" : stk_output_suffix (outputs[format]);
}

gboolean
stk_report_export (const StkReport *self, const StkQuery *query, StkExportFormat format,
                   GOutputStream *stream, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  StkSvgOptions options = { .title = self->title };
  g_autofree char *html = NULL;

  if (format != STK_EXPORT_HTML)
    return stk_write_profile (stream, outputs[format], self->capture->profile, query, &options,
                              cancellable, error);
  html = stk_report_to_html (self, query);
  return g_output_stream_write_all (stream, html, strlen (html), NULL, cancellable, error);
}

gboolean
stk_report_export_file (const StkReport *self, const StkQuery *query, StkExportFormat format,
                        GFile *file, GCancellable *cancellable, GError **error)
{
  gboolean existed = g_file_query_exists (file, cancellable);
  g_autoptr (GOutputStream) stream = G_OUTPUT_STREAM (
      g_file_replace (file, NULL, FALSE, G_FILE_CREATE_NONE, cancellable, error));
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  g_autofree char *name = g_file_get_parse_name (file);

  g_return_val_if_fail (self != NULL, FALSE);

  if (stream == NULL)
    return FALSE;
  if (stk_report_export (self, query, format, stream, cancellable, error)
      && g_output_stream_close (stream, cancellable, error))
    return TRUE;

  /* Closing the stream with a cancelled GCancellable discards what was written and keeps the old
   * file. */
  g_cancellable_cancel (cancelled);
  g_output_stream_close (stream, cancelled, NULL);
  if (!existed)
    g_file_delete (file, NULL, NULL);
  g_prefix_error (error, "%s: ", name);
  return FALSE;
}

#include "formats/write.h"

#include "formats/writers/marked-tree.h"
#include "formats/writers/writers.h"

static const struct
{
  const char *name;
  const char *suffix;
} outputs[] = {
  [STK_OUTPUT_SVG] = { "svg", ".svg" },
  [STK_OUTPUT_PNG] = { "png", ".png" },
  [STK_OUTPUT_PDF] = { "pdf", ".pdf" },
  [STK_OUTPUT_COLLAPSED] = { "collapsed", ".collapsed.txt" },
  [STK_OUTPUT_SPEEDSCOPE] = { "speedscope", ".speedscope.json" },
  [STK_OUTPUT_CSV] = { "csv", ".csv" },
  [STK_OUTPUT_PPROF] = { "pprof", ".pprof" },
};

gboolean
stk_output_from_name (const char *name, StkOutput *output)
{
  g_return_val_if_fail (output != NULL, FALSE);

  for (guint i = 0; i < G_N_ELEMENTS (outputs); i++)
    if (g_strcmp0 (name, outputs[i].name) == 0)
      {
        *output = i;
        return TRUE;
      }
  return FALSE;
}

const char *
stk_output_suffix (StkOutput output)
{
  g_return_val_if_fail (output < G_N_ELEMENTS (outputs), NULL);

  return outputs[output].suffix;
}

static gboolean
is_picture (StkOutput output)
{
  return output == STK_OUTPUT_SVG || output == STK_OUTPUT_PNG || output == STK_OUTPUT_PDF;
}

gboolean
stk_write_tree (GOutputStream *stream, StkOutput output, const StkTree *tree,
                const StkSvgOptions *options, GCancellable *cancellable, GError **error)
{
  StkSvgOptions drawn = options != NULL ? *options : (StkSvgOptions){ 0 };
  g_autoptr (GBytes) svg = NULL;
  StkSink sink;

  g_return_val_if_fail (G_IS_OUTPUT_STREAM (stream), FALSE);
  g_return_val_if_fail (is_picture (output), FALSE);
  g_return_val_if_fail (tree != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  drawn.still |= output != STK_OUTPUT_SVG;
  svg = stk_svg_from_tree (tree, &drawn);
  if (output == STK_OUTPUT_SVG)
    return g_output_stream_write_all (stream, g_bytes_get_data (svg, NULL), g_bytes_get_size (svg),
                                      NULL, cancellable, error);

  sink = (StkSink){ g_string_new (NULL), stream, cancellable };
  if (output == STK_OUTPUT_PNG)
    stk_write_png (&sink, svg);
  else
    stk_write_pdf (&sink, svg);
  return stk_sink_finish (&sink, error);
}

static gboolean
write_packed_pprof (GOutputStream *stream, StkProfile *profile, const StkQuery *query,
                    GCancellable *cancellable, GError **error)
{
  g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  g_autoptr (GOutputStream) packed = g_converter_output_stream_new (stream, G_CONVERTER (gzip));
  StkSink sink = { g_string_new (NULL), packed, cancellable };

  g_filter_output_stream_set_close_base_stream (G_FILTER_OUTPUT_STREAM (packed), FALSE);
  stk_write_pprof (&sink, profile, query);
  return stk_sink_finish (&sink, error) && g_output_stream_close (packed, cancellable, error);
}

gboolean
stk_write_profile (GOutputStream *stream, StkOutput output, StkProfile *profile,
                   const StkQuery *query, const StkSvgOptions *options, GCancellable *cancellable,
                   GError **error)
{
  StkSink sink;

  g_return_val_if_fail (G_IS_OUTPUT_STREAM (stream), FALSE);
  g_return_val_if_fail (output < G_N_ELEMENTS (outputs), FALSE);
  g_return_val_if_fail (profile != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (is_picture (output))
    {
      g_autoptr (StkTree) tree = stk_tree_new_marked (profile, query);

      return stk_write_tree (stream, output, tree, options, cancellable, error);
    }
  if (output == STK_OUTPUT_PPROF)
    return write_packed_pprof (stream, profile, query, cancellable, error);

  sink = (StkSink){ g_string_new (NULL), stream, cancellable };
  if (output == STK_OUTPUT_COLLAPSED)
    stk_write_collapsed (&sink, profile, query);
  else if (output == STK_OUTPUT_SPEEDSCOPE)
    stk_write_speedscope (&sink, profile, query, options != NULL ? options->title : NULL);
  else
    stk_write_csv (&sink, profile, query);
  return stk_sink_finish (&sink, error);
}

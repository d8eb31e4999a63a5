/* Writes a profile in another format. These calls block, and any thread may make them. */
#pragma once

#include "formats/error.h"
#include "formats/svg.h"

#include <gio/gio.h>

typedef enum
{
  STK_OUTPUT_SVG,
  STK_OUTPUT_PNG,
  STK_OUTPUT_PDF,
  STK_OUTPUT_COLLAPSED,
  STK_OUTPUT_SPEEDSCOPE,
  STK_OUTPUT_CSV, /* the table of functions */
  STK_OUTPUT_PPROF,
} StkOutput;

/* From "svg", "png", "pdf", "collapsed", "speedscope", "csv" or "pprof". */
gboolean stk_output_from_name (const char *name, StkOutput *output);

/* ".svg", ".speedscope.json" and so on. */
const char *stk_output_suffix (StkOutput output);

/* `query` and `options` may be NULL. Formats that are not pictures take only the title from
 * `options`. The stream stays open. */
gboolean stk_write_profile (GOutputStream *stream, StkOutput output, StkProfile *profile,
                            const StkQuery *query, const StkSvgOptions *options,
                            GCancellable *cancellable, GError **error);

/* A tree as it is on screen. `output` is SVG, PNG or PDF. */
gboolean stk_write_tree (GOutputStream *stream, StkOutput output, const StkTree *tree,
                         const StkSvgOptions *options, GCancellable *cancellable, GError **error);

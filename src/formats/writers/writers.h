/* One function for each format that is not SVG; write.c lists them. */
#pragma once

#include "formats/write.h"

/* Collects text, and passes it on to a stream in large pieces. */
typedef struct
{
  GString *text;
  GOutputStream *stream;
  GCancellable *cancellable;
  GError *error;
} StkSink;

/* Call now and then. FALSE once writing has failed. */
gboolean stk_sink_drain (StkSink *self);

void stk_write_collapsed (StkSink *sink, StkProfile *profile, const StkQuery *query);
void stk_write_csv (StkSink *sink, StkProfile *profile, const StkQuery *query);
void stk_write_speedscope (StkSink *sink, StkProfile *profile, const StkQuery *query,
                           const char *title);

/* Draws a still SVG as PNG or PDF. */
void stk_write_picture (StkSink *sink, StkOutput output, GBytes *svg);

/* One function for each format that is not SVG; write.c lists them. */
#pragma once

#include "formats/writers/sink.h"
#include "model/profile/query.h"

void stk_write_collapsed (StkSink *sink, StkProfile *profile, const StkQuery *query);
void stk_write_csv (StkSink *sink, StkProfile *profile, const StkQuery *query);
void stk_write_pprof (StkSink *sink, StkProfile *profile, const StkQuery *query);
void stk_write_speedscope (StkSink *sink, StkProfile *profile, const StkQuery *query,
                           const char *title);

/* These draw a still SVG. */
void stk_write_pdf (StkSink *sink, GBytes *svg);
void stk_write_png (StkSink *sink, GBytes *svg);

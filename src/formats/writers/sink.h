/* Collects text, and passes it on to a stream in large pieces. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  GString *text;
  GOutputStream *stream;
  GCancellable *cancellable;
  GError *error;
} StkSink;

/* Call now and then. FALSE once writing has failed. */
gboolean stk_sink_drain (StkSink *self);

/* Writes the rest and frees the text. The stream stays open. */
gboolean stk_sink_finish (StkSink *self, GError **error);

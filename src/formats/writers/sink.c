#include "formats/writers/sink.h"

#define PIECE_SIZE (256 * 1024)

static void
flush (StkSink *self)
{
  if (self->error == NULL)
    g_output_stream_write_all (self->stream, self->text->str, self->text->len, NULL,
                               self->cancellable, &self->error);
  g_string_truncate (self->text, 0);
}

gboolean
stk_sink_drain (StkSink *self)
{
  if (self->text->len >= PIECE_SIZE)
    flush (self);
  return self->error == NULL;
}

gboolean
stk_sink_finish (StkSink *self, GError **error)
{
  flush (self);
  g_string_free (self->text, TRUE);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, self->error);
  return FALSE;
}

#include "samplers/probe/records.h"

#include "host/wire/message.h"

gboolean
stk_cursor_next_chunk (StkCursor *self, StkCursor *chunk)
{
  g_return_val_if_fail (self != NULL && chunk != NULL, FALSE);

  gsize left = self->end - self->at;
  guint64 size;

  if (left < STK_TRACE_CHUNK_HEADER)
    return FALSE;
  size = stk_wire_get (self->at, STK_TRACE_CHUNK_HEADER);
  /* A crash can leave zeroes at the end of a file. */
  if (size == 0 || size > STK_TRACE_MAX_CHUNK || size > left - STK_TRACE_CHUNK_HEADER)
    return FALSE;
  chunk->at = self->at + STK_TRACE_CHUNK_HEADER;
  self->at = chunk->end = chunk->at + size;
  return TRUE;
}

gboolean
stk_cursor_next_record (StkCursor *self, guint64 *type, StkCursor *body)
{
  g_return_val_if_fail (self != NULL && type != NULL && body != NULL, FALSE);

  StkCursor rest = *self;
  guint64 size;

  *type = stk_cursor_read (&rest);
  if (!stk_cursor_has_more (&rest))
    return FALSE;
  size = stk_cursor_read (&rest);
  if (size > (guint64) (rest.end - rest.at))
    return FALSE;
  body->at = rest.at;
  self->at = body->end = rest.at + size;
  return TRUE;
}

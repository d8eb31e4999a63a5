/* Takes a trace apart into its records. The probe reads memory that its target controls, so nothing
 * in a trace is trusted. */
#pragma once

#include "probe/trace-format.h"

#include <glib.h>

/* Bytes that are yet to be read. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
} StkCursor;

static inline gboolean
stk_cursor_has_more (const StkCursor *self)
{
  return self->at < self->end;
}

/* The next number. It is 0 after the last, so that a record may gain numbers at its end. */
static inline guint64
stk_cursor_read (StkCursor *self)
{
  guint64 value = 0;

  for (guint shift = 0; self->at < self->end; shift += 7)
    {
      guint8 byte = *self->at++;

      value |= shift < 64 ? (guint64) (byte & 0x7f) << shift : 0;
      if (byte < 0x80)
        break;
    }
  return value;
}

/* Takes the next whole chunk off `self`, or gives FALSE and leaves `self` as it is. */
gboolean stk_cursor_next_chunk (StkCursor *self, StkCursor *chunk);

/* Likewise for a record of a chunk. */
gboolean stk_cursor_next_record (StkCursor *self, guint64 *type, StkCursor *body);

#include "host/wire/message.h"

#include <string.h>

static gboolean
fields_are_whole (const guint8 *body, gsize size)
{
  while (size > 0)
    {
      gsize length;

      if (size < STK_FIELD_HEADER_SIZE)
        return FALSE;
      length = stk_wire_get (body + 1, 4);
      if (length > STK_MAX_FIELD || length > size - STK_FIELD_HEADER_SIZE)
        return FALSE;
      body += STK_FIELD_HEADER_SIZE + length;
      size -= STK_FIELD_HEADER_SIZE + length;
    }
  return TRUE;
}

gssize
stk_message_parse (StkMessage *self, const guint8 *bytes, gsize size)
{
  g_return_val_if_fail (self != NULL, -1);

  if (size < STK_HEADER_SIZE)
    return 0;
  self->size = stk_wire_get (bytes, 4);
  self->type = bytes[4];
  self->id = stk_wire_get (bytes + 5, 4);
  self->body = bytes + STK_HEADER_SIZE;

  if (self->size > STK_MAX_REPLY || self->type < STK_REPLY_HOST || self->type > STK_REPLY_REFUSED)
    return -1;
  if (self->size > size - STK_HEADER_SIZE)
    return 0;
  return fields_are_whole (self->body, self->size) ? (gssize) (STK_HEADER_SIZE + self->size) : -1;
}

gboolean
stk_message_next (const StkMessage *self, StkField *field)
{
  const guint8 *at;

  g_return_val_if_fail (self != NULL && field != NULL, FALSE);

  at = field->bytes != NULL ? field->bytes + field->size : self->body;
  if (at == self->body + self->size)
    return FALSE;
  *field = (StkField){ at[0], at + STK_FIELD_HEADER_SIZE, stk_wire_get (at + 1, 4) };
  return TRUE;
}

gboolean
stk_message_find (const StkMessage *self, StkTag tag, StkField *field)
{
  g_return_val_if_fail (self != NULL, FALSE);

  for (StkField each = { 0 }; stk_message_next (self, &each);)
    if (each.tag == tag)
      {
        if (field != NULL)
          *field = each;
        return TRUE;
      }
  return FALSE;
}

char *
stk_message_dup_text (const StkMessage *self, StkTag tag)
{
  StkField field;

  g_return_val_if_fail (self != NULL, NULL);

  return stk_message_find (self, tag, &field) ? stk_field_dup_text (&field) : NULL;
}

gint64
stk_message_get_number (const StkMessage *self, StkTag tag)
{
  StkField field;

  g_return_val_if_fail (self != NULL, -1);

  if (!stk_message_find (self, tag, &field) || field.size != 8)
    return -1;
  return (gint64) MIN (stk_wire_get (field.bytes, 8), G_MAXINT64);
}

char *
stk_field_dup_text (const StkField *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_strndup ((const char *) self->bytes, self->size);
}

GStrv
stk_field_split (const StkField *self)
{
  GPtrArray *pieces;
  const char *text;
  gsize size;

  g_return_val_if_fail (self != NULL, NULL);

  pieces = g_ptr_array_new ();
  text = (const char *) self->bytes;
  size = self->size;
  while (size > 0 && text[size - 1] == '\0')
    size--;
  for (gsize at = 0; at < size;)
    {
      gsize length = strnlen (text + at, size - at);

      g_ptr_array_add (pieces, g_strndup (text + at, length));
      at += length + 1;
    }
  g_ptr_array_add (pieces, NULL);
  return (GStrv) g_ptr_array_free (pieces, FALSE);
}

GBytes *
stk_message_build_request (StkRequestType type, guint32 id, const guint64 *values, guint n_values)
{
  guint8 bytes[STK_HEADER_SIZE + STK_MAX_REQUEST];
  gsize size = (gsize) n_values * 8;

  g_return_val_if_fail (size <= STK_MAX_REQUEST, NULL);

  stk_wire_put (bytes, 4, size);
  bytes[4] = type;
  stk_wire_put (bytes + 5, 4, id);
  for (guint i = 0; i < n_values; i++)
    stk_wire_put (bytes + STK_HEADER_SIZE + 8 * i, 8, values[i]);
  return g_bytes_new (bytes, STK_HEADER_SIZE + size);
}

/* A control byte's top three bits are 0 before literal bytes, and otherwise the length of a copy
 * of earlier output; 7 means that another byte adds to it. */
#include "formats/input/lzf.h"

GByteArray *
stk_lzf_unpack (const guint8 *data, gsize length, guint limit)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();

  for (gsize i = 0; i < length && out->len <= limit;)
    {
      guint kind = data[i] >> 5, low = data[i] & 31;
      guint operands = kind == 0 ? low + 1 : kind == 7 ? 2 : 1;
      const guint8 *next = data + i + 1;

      i += 1 + operands;
      if (i > length)
        return NULL;

      if (kind == 0)
        g_byte_array_append (out, next, operands);
      else
        {
          guint distance = (low << 8 | next[operands - 1]) + 1, start = out->len;

          if (distance > start)
            return NULL;
          g_byte_array_set_size (out, start + 2 + kind + (kind == 7 ? next[0] : 0));
          for (guint j = start; j < out->len; j++)
            out->data[j] = out->data[j - distance];
        }
    }
  return out->len <= limit ? g_steal_pointer (&out) : NULL;
}

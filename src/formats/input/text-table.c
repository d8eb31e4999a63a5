#include "formats/input/text-table.h"

#include <string.h>

typedef struct
{
  const char *text; /* NULL in a free slot */
  guint32 length;
  guint32 number;
} Slot;

struct StkTextTable
{
  GStringChunk *texts;
  Slot *slots;
  guint32 capacity; /* a power of two */
  guint32 count;
};

static guint32
hash_text (const char *text, gsize length)
{
  const guint64 odd = G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  guint64 hash = length, word = 0;
  gsize i;

  for (i = 0; i + 8 < length; i += 8)
    {
      memcpy (&word, text + i, 8);
      hash = (hash ^ word) * odd;
      hash ^= hash >> 32;
    }
  if (length >= 8)
    memcpy (&word, text + length - 8, 8);
  else
    memcpy (&word, text, length);
  hash = (hash ^ word) * odd;
  return ((hash ^ hash >> 32) * odd) >> 32;
}

static inline Slot *
find_slot (const StkTextTable *self, const char *text, gsize length)
{
  for (guint32 i = hash_text (text, length);; i++)
    {
      Slot *slot = &self->slots[i & (self->capacity - 1)];

      if (slot->text == NULL || (slot->length == length && memcmp (slot->text, text, length) == 0))
        return slot;
    }
}

static void
grow (StkTextTable *self)
{
  g_autofree Slot *old = self->slots;
  guint32 n_old = self->capacity;

  self->capacity = MAX (256, 2 * n_old);
  self->slots = g_new0 (Slot, self->capacity);
  for (guint32 i = 0; i < n_old; i++)
    if (old[i].text != NULL)
      *find_slot (self, old[i].text, old[i].length) = old[i];
}

StkTextTable *
stk_text_table_new (void)
{
  StkTextTable *self = g_new0 (StkTextTable, 1);

  self->texts = g_string_chunk_new (16384);
  grow (self);
  return self;
}

void
stk_text_table_free (StkTextTable *self)
{
  g_string_chunk_free (self->texts);
  g_free (self->slots);
  g_free (self);
}

guint32
stk_text_table_add (StkTextTable *self, const char *text, gsize length)
{
  Slot *slot = find_slot (self, text, length);

  if (slot->text != NULL)
    return slot->number;

  *slot = (Slot){ g_string_chunk_insert_len (self->texts, text, length), length, self->count++ };
  if (self->count > self->capacity / 2)
    grow (self);
  return self->count - 1;
}

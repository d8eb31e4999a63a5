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

static inline guint64
mix (guint64 hash, const char *bytes)
{
  guint64 word;

  memcpy (&word, bytes, sizeof word);
  hash = (hash ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

/* Two chains, which the processor works on side by side. */
static inline guint32
hash_text (const char *text, gsize length)
{
  guint64 first = length, second = 1;
  char padded[16] = "";
  const char *last = length >= 16 ? text + length - 16 : memcpy (padded, text, length);

  for (gsize i = 0; i + 16 < length; i += 16)
    {
      first = mix (first, text + i);
      second = mix (second, text + i + 8);
    }
  second = mix (second, last + 8);
  return mix (3 * mix (first, last), (const char *) &second);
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
stk_text_table_find (const StkTextTable *self, const char *text, gsize length)
{
  const Slot *slot = find_slot (self, text, length);

  return slot->text != NULL ? slot->number : G_MAXUINT32;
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

#include "record/watch/ring.h"

#include "samplers/probe/records.h"

typedef struct
{
  guint offset;
  double time;
} Segment;

struct StkRing
{
  GByteArray *chunks;
  GArray *segments;
  GByteArray *pending; /* the beginning of a chunk */
};

StkRing *
stk_ring_new (void)
{
  StkRing *self = g_new (StkRing, 1);

  *self = (StkRing){ g_byte_array_new (), g_array_new (FALSE, FALSE, sizeof (Segment)),
                     g_byte_array_new () };
  return self;
}

void
stk_ring_free (StkRing *self)
{
  g_return_if_fail (self != NULL);

  g_byte_array_unref (self->chunks);
  g_array_unref (self->segments);
  g_byte_array_unref (self->pending);
  g_free (self);
}

static Segment *
get_segment (const StkRing *self, guint index)
{
  return &g_array_index (self->segments, Segment, index);
}

void
stk_ring_append (StkRing *self, GBytes *data, double now)
{
  StkCursor rest, chunk;

  g_return_if_fail (self != NULL && data != NULL);

  if (g_bytes_get_size (data) == 0)
    return;
  g_byte_array_append (self->pending, g_bytes_get_data (data, NULL), g_bytes_get_size (data));
  rest = (StkCursor){ self->pending->data, self->pending->data + self->pending->len };
  for (const guint8 *whole = rest.at; stk_cursor_next_chunk (&rest, &chunk); whole = rest.at)
    {
      if (stk_cursor_read (&chunk) == STK_TRACE_START)
        g_array_append_vals (self->segments, &(Segment){ self->chunks->len, now }, 1);
      if (self->segments->len > 0)
        g_byte_array_append (self->chunks, whole, rest.at - whole);
    }
  g_byte_array_remove_range (self->pending, 0, rest.at - self->pending->data);
  if (self->pending->len > STK_TRACE_CHUNK_HEADER + STK_TRACE_MAX_CHUNK)
    stk_ring_end_run (self);
}

void
stk_ring_end_run (StkRing *self)
{
  g_return_if_fail (self != NULL);

  g_byte_array_set_size (self->pending, 0);
}

static guint
find_segment (const StkRing *self, double time)
{
  guint index = 0;

  while (index + 1 < self->segments->len && get_segment (self, index + 1)->time <= time)
    index++;
  return index;
}

void
stk_ring_trim (StkRing *self, double time, gsize max_size)
{
  guint first, size;

  g_return_if_fail (self != NULL);

  first = find_segment (self, time);
  while (first < self->segments->len
         && self->chunks->len - get_segment (self, first)->offset > max_size)
    first++;
  if (first == 0)
    return;
  size = first < self->segments->len ? get_segment (self, first)->offset : self->chunks->len;
  g_byte_array_remove_range (self->chunks, 0, size);
  g_array_remove_range (self->segments, 0, first);
  for (guint i = 0; i < self->segments->len; i++)
    get_segment (self, i)->offset -= size;
}

GBytes *
stk_ring_dup_since (const StkRing *self, double time, double *began)
{
  const Segment *first;

  g_return_val_if_fail (self != NULL && began != NULL, NULL);

  if (self->segments->len == 0)
    return NULL;
  first = get_segment (self, find_segment (self, time));
  *began = first->time;
  return g_bytes_new (self->chunks->data + first->offset, self->chunks->len - first->offset);
}

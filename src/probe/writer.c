#include "probe/writer.h"

#include "probe/util.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define MAX_NUMBER_SIZE 10
#define MAX_DEFINITION_NUMBERS 16
#define FULL_DEFINITIONS 200000
#define FULL_BYTES (8 << 20)
#define LARGE_CHUNK (1 << 20)

typedef struct
{
  uint8_t *bytes;
  size_t size;
  size_t capacity;
} Buffer;

/* Its body is in `bodies`. */
typedef struct
{
  uint32_t start;
  uint16_t size;
  uint8_t type;
  Id id; /* 0 in a free slot */
} Definition;

static Buffer chunk;
static Buffer bodies;
static Definition *slots;
static size_t n_slots;
static size_t n_definitions;
static Id last_ids[STK_N_TRACE_RECORDS];
static uint32_t segment;

static uint8_t *
extend (Buffer *self, size_t size)
{
  if (self->size + size > self->capacity)
    {
      self->capacity = 2 * (self->size + size);
      self->bytes = realloc (self->bytes, self->capacity);
      if (self->bytes == NULL)
        _exit (STK_PROBE_EXIT_FAILED);
    }
  self->size += size;
  return self->bytes + self->size - size;
}

static size_t
encode (const uint64_t *numbers, size_t count, uint8_t *out)
{
  size_t size = 0;

  for (size_t i = 0; i < count; i++)
    {
      uint64_t value = numbers[i];

      for (; value >= 0x80; value >>= 7)
        out[size++] = (uint8_t) (value | 0x80);
      out[size++] = (uint8_t) value;
    }
  return size;
}

void
writer_flush (void)
{
  uint32_t size = (uint32_t) chunk.size - STK_TRACE_CHUNK_HEADER;

  if (chunk.size == 0)
    return;
  memcpy (chunk.bytes, &size, STK_TRACE_CHUNK_HEADER);
  for (size_t done = 0; done < chunk.size;)
    {
      ssize_t written = write (STDOUT_FILENO, chunk.bytes + done, chunk.size - done);

      if (written <= 0)
        _exit (STK_PROBE_EXIT_FAILED);
      done += written;
    }
  chunk.size = 0;
}

static void
append_record (StkTraceRecord type, const void *body, size_t size)
{
  uint8_t head[2 * MAX_NUMBER_SIZE];
  size_t head_size = encode ((uint64_t[]){ type, size }, 2, head);

  if (chunk.size > LARGE_CHUNK)
    writer_flush ();
  if (chunk.size == 0)
    extend (&chunk, STK_TRACE_CHUNK_HEADER);
  memcpy (extend (&chunk, head_size), head, head_size);
  memcpy (extend (&chunk, size), body, size);
}

void
writer_record (StkTraceRecord type, const uint64_t *numbers, size_t count)
{
  static Buffer body;

  body.size = 0;
  extend (&body, count * MAX_NUMBER_SIZE + 1);
  append_record (type, body.bytes, encode (numbers, count, body.bytes));
}

static Definition *
find_slot (StkTraceRecord type, const void *body, size_t size)
{
  for (size_t i = hash_bytes (body, size) + type;; i++)
    {
      Definition *slot = &slots[i & (n_slots - 1)];

      if (slot->id == 0
          || (slot->type == type && slot->size == size
              && memcmp (bodies.bytes + slot->start, body, size) == 0))
        return slot;
    }
}

static void
grow_slots (void)
{
  Definition *old = slots;
  size_t n_old = n_slots;

  n_slots = MAX (2 * n_slots, 1024);
  slots = allocate (n_slots * sizeof *slots);
  for (size_t i = 0; i < n_old; i++)
    if (old[i].id != 0)
      *find_slot (old[i].type, bodies.bytes + old[i].start, old[i].size) = old[i];
  free (old);
}

static Id
define (StkTraceRecord type, const void *body, size_t size)
{
  Definition *slot;

  if (2 * n_definitions >= n_slots)
    grow_slots ();
  slot = find_slot (type, body, size);
  if (slot->id == 0)
    {
      *slot = (Definition){ (uint32_t) bodies.size, (uint16_t) size, type, ++last_ids[type] };
      memcpy (extend (&bodies, size), body, size);
      n_definitions++;
      append_record (type, body, size);
    }
  return slot->id;
}

Id
writer_define (StkTraceRecord type, const uint64_t *numbers, size_t count)
{
  uint8_t body[MAX_DEFINITION_NUMBERS * MAX_NUMBER_SIZE];

  return define (type, body, encode (numbers, count, body));
}

Id
writer_text (const char *text)
{
  return text[0] != '\0' ? define (STK_TRACE_TEXT, text, strlen (text)) : 0;
}

Id
writer_wait (const StkWaitAnswer *wait, int32_t holder)
{
  uint64_t numbers[MAX_DEFINITION_NUMBERS] = { wait->kind, wait->flags, writer_text (wait->target),
                                               writer_text (wait->peer), (uint32_t) holder };
  size_t count = 5;

  for (size_t i = 0; i < MIN (wait->n_pids, STK_TRACE_MAX_PEERS); i++)
    numbers[count++] = (uint32_t) wait->pids[i];
  return writer_define (STK_TRACE_WAIT, numbers, count);
}

void
writer_start (const uint64_t values[STK_N_START_VALUES])
{
  writer_flush ();
  free (slots);
  slots = NULL;
  n_slots = n_definitions = bodies.size = 0;
  memset (last_ids, 0, sizeof last_ids);
  segment++;
  writer_record (STK_TRACE_START, values, STK_N_START_VALUES);
}

uint32_t
writer_segment (void)
{
  return segment;
}

bool
writer_is_full (void)
{
  return n_definitions > FULL_DEFINITIONS || bodies.size > FULL_BYTES;
}

#include "probe/code.h"

#include "probe/lines.h"
#include "probe/objects.h"
#include "probe/util.h"

#include <stdlib.h>
#include <string.h>

#define CO_COROUTINE 0x80
#define CO_ASYNC_GENERATOR 0x200
#define N_BUCKETS 8192
#define MAX_UNITS (1 << 20)
#define MAX_SLOTS (1 << 16)
#define MAX_TABLE (4 << 20)
#define MAX_CACHE (16 << 20)
#define TRUSTED_TICKS 50

static Code *buckets[N_BUCKETS];
static Code *retired; /* replaced in this tick; a stack may still point to them */
static Address code_type;
static size_t cache_size;
static uint64_t tick = 1;

static void
free_list (Code **list)
{
  while (*list != NULL)
    {
      Code *code = *list;

      *list = code->next;
      cache_size -= code->size;
      free (code->name);
      free (code->qualname);
      free (code->file);
      free (code->lines);
      free (code->calls);
      free (code);
    }
}

void
code_forget_all (void)
{
  for (size_t i = 0; i < N_BUCKETS; i++)
    free_list (&buckets[i]);
  free_list (&retired);
  code_type = 0;
}

void
code_begin_tick (void)
{
  tick++;
  free_list (&retired);
  if (cache_size > MAX_CACHE)
    code_forget_all ();
}

static bool
is_code (Address address)
{
  if (code_type == 0 && object_is (address, "code"))
    code_type = object_type (address);
  return code_type != 0 && object_type (address) == code_type;
}

static uint64_t
count_units (Address address)
{
  return python.minor >= 11 ? field (address, OBJECT_LENGTH)
                            : field (field (address, CODE_BYTECODE), OBJECT_LENGTH) / 2;
}

/* Before 3.12, code objects have no version, and their names' addresses are reused as well. */
static uint64_t
take_fingerprint (Address address)
{
  char name[MAX_NAME];
  uint64_t parts[] = {
    field (address, CODE_NAME),
    field (address, CODE_FILE),
    field (address, CODE_LINES),
    (uint32_t) field_int (address, CODE_FIRST_LINE),
    count_units (address),
    python.minor >= 12 ? (uint32_t) field_int (address, CODE_VERSION) : 0,
  };

  if (python.minor < 12)
    {
      string_read (parts[0], name);
      parts[COUNT (parts) - 1] = hash_bytes (name, strlen (name));
    }
  return hash_bytes (parts, sizeof parts);
}

static char *
copy_string (Address string)
{
  char text[MAX_NAME];

  string_read (string, text);
  return strcpy (allocate (strlen (text)), text);
}

static Code *
load (Address address)
{
  uint64_t n_units = count_units (address);
  uint32_t n_locals = python.minor >= 11 ? (uint32_t) field_int (address, CODE_N_LOCALS) : 0;
  uint32_t stack_size = (uint32_t) field_int (address, CODE_STACK_SIZE);
  uint8_t *table;
  size_t size;
  Code *self;

  if (n_units == 0 || n_units > MAX_UNITS || n_locals > MAX_SLOTS || stack_size > MAX_SLOTS
      || cache_size > 2 * MAX_CACHE || !object_is_instance (field (address, CODE_NAME), "str")
      || !object_is_instance (field (address, CODE_FILE), "str"))
    return NULL;

  self = allocate (sizeof *self);
  *self = (Code){
    .address = address,
    .name = copy_string (field (address, CODE_NAME)),
    .qualname = python.minor >= 11 ? copy_string (field (address, CODE_QUALNAME)) : NULL,
    .file = copy_string (field (address, CODE_FILE)),
    .first_line = (uint32_t) field_int (address, CODE_FIRST_LINE),
    .is_coroutine = field_int (address, CODE_FLAGS) & (CO_COROUTINE | CO_ASYNC_GENERATOR),
    .n_units = (uint32_t) n_units,
    .n_locals = n_locals,
    .stack_size = stack_size,
    .lines = allocate (n_units * sizeof *self->lines),
    .fingerprint = take_fingerprint (address),
    .checked = tick,
    .size = sizeof *self + MAX_NAME + n_units * (sizeof *self->lines + sizeof *self->calls),
  };
  cache_size += self->size;

  table = bytes_read (field (address, CODE_LINES), MAX_TABLE, &size);
  lines_decode (python.minor, table, size, self->first_line, self->lines, self->n_units);
  free (table);
  return self;
}

Code *
code_get (Address address, bool trusted)
{
  Code **link = &buckets[address / 16 % N_BUCKETS];
  Code *code;

  while (*link != NULL && (*link)->address != address)
    link = &(*link)->next;
  code = *link;
  if (code != NULL && tick - code->checked <= (trusted ? TRUSTED_TICKS : 0))
    return code;
  if (!is_code (address))
    return NULL;
  if (code != NULL && code->fingerprint == take_fingerprint (address))
    {
      code->checked = tick;
      return code;
    }

  if (code != NULL)
    {
      *link = code->next;
      code->next = retired;
      retired = code;
    }
  if ((code = load (address)) != NULL)
    {
      code->next = *link;
      *link = code;
    }
  return code;
}

Id
code_define (Code *self)
{
  if (self->segment != writer_segment ())
    {
      self->segment = writer_segment ();
      self->function = DEFINE (STK_TRACE_FUNCTION, writer_text (self->name),
                               writer_text (self->qualname != NULL ? self->qualname : ""),
                               writer_text (self->file), self->first_line,
                               self->is_coroutine ? STK_FUNCTION_IS_COROUTINE : 0);
      free (self->calls);
      self->calls = NULL;
    }
  return self->function;
}

/* Six bits a byte, the highest first; bit 6 says that more follow. */
static uint32_t
take_number (const uint8_t *table, size_t size, size_t *at)
{
  uint32_t value = 0;

  while (*at < size)
    {
      value = value << 6 | (table[*at] & 63);
      if (!(table[(*at)++] & 64))
        break;
    }
  return value;
}

uint32_t
code_find_handler_depth (const Code *self, uint32_t unit)
{
  size_t size;
  uint8_t *table = bytes_read (field (self->address, CODE_HANDLERS), MAX_TABLE, &size);
  uint32_t found = 0;

  for (size_t at = 0; at < size;)
    {
      uint32_t start = take_number (table, size, &at);
      uint32_t length = take_number (table, size, &at);
      uint32_t depth;

      take_number (table, size, &at);
      depth = take_number (table, size, &at) / 2;
      if (unit - start < length)
        found = depth;
    }
  free (table);
  return found;
}

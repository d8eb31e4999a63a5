#include "probe/objects.h"

#include "probe/util.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_BASES 32
#define MAX_DICT_ENTRIES 50000
#define DIGIT_BITS 30

static bool
type_is_named (Address type, const char *name)
{
  char found[48];
  size_t size = MIN (strlen (name) + 1, sizeof found);

  return memory_read (field (type, TYPE_NAME), found, size) && memcmp (found, name, size) == 0;
}

bool
object_is (Address object, const char *type_name)
{
  return type_is_named (object_type (object), type_name);
}

bool
object_is_instance (Address object, const char *type_name)
{
  Address type = object_type (object);

  for (int i = 0; i < MAX_BASES && type != 0; i++, type = field (type, TYPE_BASE))
    if (type_is_named (type, type_name))
      return true;
  return false;
}

static size_t
encode_utf8 (uint32_t code, char *out)
{
  size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

  for (size_t i = length - 1; i > 0; i--, code >>= 6)
    out[i] = (char) (0x80 | (code & 0x3f));
  out[0] = (char) (length == 1 ? code : (0xf00 >> length) | (code & 0x1f));
  return length;
}

char *
string_read (Address string, char text[MAX_NAME])
{
  uint32_t state = (uint32_t) field_int (string, STRING_STATE) >> python.at[STRING_KIND_BIT];
  uint32_t width = state & 7;
  bool compact = state & 8, ascii = state & 16;
  uint64_t length = field (string, OBJECT_LENGTH);
  Address data = field_address (string, ascii && compact ? STRING_ASCII_DATA : STRING_COMPACT_DATA);
  size_t size = 0;

  /* An instance of a subclass of str has a pointer in that place. */
  if (!compact)
    data = peek (data);
  for (uint64_t i = 0;
       (width == 1 || width == 2 || width == 4) && i < length && size < MAX_NAME - 5; i++)
    {
      uint32_t code = 0;

      if (!memory_read (data + i * width, &code, width) || code == 0)
        break;
      size += encode_utf8 (code, text + size);
    }
  text[size] = '\0';
  return text;
}

uint8_t *
bytes_read (Address bytes, size_t most, size_t *size)
{
  uint8_t *data;

  *size = field (bytes, OBJECT_LENGTH);
  if (*size > most)
    {
      *size = 0;
      return NULL;
    }
  data = allocate (*size);
  memory_read (field_address (bytes, BYTES_DATA), data, *size);
  return data;
}

uint64_t
int_read (Address number)
{
  uint64_t n_digits = field (number, OBJECT_LENGTH) >> (python.minor >= 12 ? 3 : 0);
  uint64_t value = 0;

  for (uint64_t i = 0; i < MIN (n_digits, 3); i++)
    value |= (uint64_t) (uint32_t) peek_int (field_address (number, INT_DIGITS) + 4 * i)
             << (DIGIT_BITS * i);
  return value;
}

Address
tuple_get (Address tuple, uint64_t index)
{
  return index < field (tuple, OBJECT_LENGTH)
             ? peek (field_address (tuple, TUPLE_ITEMS) + 8 * index)
             : 0;
}

/* A dictionary's entries, each of which ends in a key and a value. */
typedef struct
{
  Address first_key;
  uint64_t count;
  uint64_t size;
} Entries;

static Entries
find_entries (Address keys)
{
  uint64_t n_slots = peek (keys + 8);
  bool has_hashes;

  /* No installed header has the old layout: the references, the slots, a function, the free
   * entries, the used ones, then an index for each slot. */
  if (python.minor < 11)
    return (Entries){ keys + 40
                          + n_slots
                                * (n_slots <= 0xff     ? 1
                                   : n_slots <= 0xffff ? 2
                                                       : 4)
                          + 8,
                      peek (keys + 32), 24 };

  has_hashes = peek_byte (field_address (keys, KEYS_KIND)) == 0;
  return (Entries){
    field_address (keys, KEYS_INDICES)
        + ((uint64_t) 1 << peek_byte (field_address (keys, KEYS_INDEX_BYTES)) % 64)
        + (has_hashes ? 8 : 0),
    field (keys, KEYS_N_ENTRIES),
    has_hashes ? 24 : 16,
  };
}

/* `values` is 0 unless the keys are shared, and the values kept apart. */
static Address
look_up (Address keys, Address values, const char *key)
{
  Entries entries = find_entries (keys);
  char found[MAX_NAME];

  for (uint64_t i = 0; i < MIN (entries.count, MAX_DICT_ENTRIES); i++)
    {
      Address entry = entries.first_key + i * entries.size;

      if (field (peek (entry), OBJECT_LENGTH) == strlen (key)
          && strcmp (string_read (peek (entry), found), key) == 0)
        return values != 0 ? peek (field_address (values, VALUES_DATA) + 8 * i) : peek (entry + 8);
    }
  return 0;
}

Address
dict_get (Address dict, const char *key)
{
  return dict != 0 ? look_up (field (dict, DICT_KEYS), field (dict, DICT_VALUES), key) : 0;
}

Address
dict_get_by_number (Address dict, uint64_t key)
{
  Entries entries = find_entries (field (dict, DICT_KEYS));

  /* An integer of this size is its own hash, which precedes the key. */
  for (uint64_t i = 0; i < MIN (entries.count, MAX_DICT_ENTRIES); i++)
    {
      Address entry = entries.first_key + i * entries.size;

      if (peek (entry - 8) == key && peek (entry + 8) != 0)
        return peek (entry + 8);
    }
  return 0;
}

/* An instance has no dictionary until one is needed, only values for its class's keys. */
static Address
find_values (Address object, Address type, Address dict)
{
  if (python.minor == 11)
    return peek (object - python.at[OBJECT_DICT_BEFORE] - 8);
  if (python.minor == 12)
    return dict % 2 == 1 ? dict + 1 : 0;
  if (dict != 0 || !(field (type, TYPE_FLAGS) & python.at[TYPE_INLINE_VALUES]))
    return 0;
  return object
         + (python.minor == 13 ? (uint64_t) python.at[OBJECT_HEAD] : field (type, TYPE_SIZE));
}

Address
object_get_attribute (Address object, const char *name)
{
  Address type = object_type (object);
  int64_t offset = (int64_t) field (type, TYPE_DICT_OFFSET);
  Address dict, values;

  if (!(field (type, TYPE_FLAGS) & python.at[TYPE_MANAGED_DICT]))
    return offset > 0 ? dict_get (peek (object + offset), name) : 0;

  dict = peek (object - python.at[OBJECT_DICT_BEFORE]);
  values = find_values (object, type, dict);
  return values != 0 ? look_up (field (type, TYPE_SHARED_KEYS), values, name)
                     : dict_get (dict, name);
}

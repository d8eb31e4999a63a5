/* Python objects in the target. Each function takes any address, and gives 0, false or "" for one
 * that does not hold what it expects. */
#pragma once

#include "probe/layout.h"

#define MAX_NAME 512

static inline Address
object_type (Address object)
{
  return field (object, OBJECT_TYPE);
}

/* A value on a frame's stack, whose low bits are flags from 3.14 on. */
static inline Address
object_in_slot (Address slot)
{
  uint64_t value = peek (slot);

  return value % 4 == 3 ? 0 : value & ~(uint64_t) 3;
}

/* The word that comes `index` words after the object's header. */
static inline uint64_t
object_member (Address object, int index)
{
  return peek (field_address (object, OBJECT_HEAD) + 8 * (uint64_t) index);
}

/* By the type's C name, such as "code" or "_thread.RLock". */
bool object_is (Address object, const char *type_name);
/* The same, with subclasses. */
bool object_is_instance (Address object, const char *type_name);
/* From its own dictionary, not its class's. */
Address object_get_attribute (Address object, const char *name);

/* As UTF-8, cut to fit. */
char *string_read (Address string, char text[MAX_NAME]);
/* The caller frees it. NULL if it is larger than `most`. */
uint8_t *bytes_read (Address bytes, size_t most, size_t *size);
/* Without its sign. */
uint64_t int_read (Address number);
Address tuple_get (Address tuple, uint64_t index);
Address dict_get (Address dict, const char *key);
Address dict_get_by_number (Address dict, uint64_t key);

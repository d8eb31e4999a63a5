#include "probe/util.h"

#include "probe/contract.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void *
check (void *memory)
{
  if (memory == NULL)
    _exit (STK_PROBE_EXIT_FAILED);
  return memory;
}

void *
allocate (size_t size)
{
  return check (calloc (1, size + 1));
}

void *
grow (void *items, size_t count, size_t item_size)
{
  bool is_full = (count & (count - 1)) == 0;

  return is_full ? check (realloc (items, (2 * count + 1) * item_size)) : items;
}

bool
ends_with (const char *text, const char *suffix)
{
  size_t length = strlen (text);

  return length >= strlen (suffix) && strcmp (text + length - strlen (suffix), suffix) == 0;
}

uint64_t
hash_bytes (const void *bytes, size_t size)
{
  uint64_t hash = 0xcbf29ce484222325;

  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const uint8_t *) bytes)[i]) * 0x100000001b3;
  return hash ^ hash >> 29;
}

int64_t
now_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * NANOSECONDS + now.tv_nsec;
}

bool
read_proc (int fd, char *text, size_t size)
{
  ssize_t length = pread (fd, text, size - 1, 0);

  text[length > 0 ? length : 0] = '\0';
  return length >= 0;
}

uint64_t
find_number (const char *text, const char *label)
{
  for (const char *at = text; (at = strstr (at, label)) != NULL; at++)
    if (at == text || at[-1] == '\n')
      return strtoull (at + strlen (label), NULL, 10);
  return 0;
}

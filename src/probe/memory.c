#include "probe/memory.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* A system call costs about as much as copying a few of these. */
#define BLOCK_SIZE 1024
#define N_BLOCKS 256
#define MOST_PREFETCHED 64

static int memory_fd = -1;
static bool gone;
static uint64_t generation = 1;
static uint8_t blocks[N_BLOCKS][BLOCK_SIZE];
static struct
{
  uint64_t number;
  uint64_t generation;
  bool readable;
} tags[N_BLOCKS];

void
memory_open (int fd)
{
  memory_fd = fd;
  gone = false;
  memory_forget ();
}

void
memory_forget (void)
{
  generation++;
}

bool
memory_is_gone (void)
{
  return gone;
}

/* The blocks must not wrap around the end of the cache. */
static void
load (uint64_t first, size_t count)
{
  bool is_possible = first > 0 && first < INT64_MAX / BLOCK_SIZE - N_BLOCKS;
  ssize_t size = is_possible ? pread (memory_fd, blocks[first % N_BLOCKS], count * BLOCK_SIZE,
                                      (off_t) (first * BLOCK_SIZE))
                             : -1;

  /* A page that is not mapped gives an error. Only a process without memory gives the end. */
  gone |= size == 0;
  for (size_t i = 0; i < count; i++)
    {
      size_t slot = (first + i) % N_BLOCKS;

      tags[slot].number = first + i;
      tags[slot].generation = generation;
      tags[slot].readable = size >= (ssize_t) ((i + 1) * BLOCK_SIZE);
    }
}

void
memory_prefetch (Address start, Address end)
{
  uint64_t first = start / BLOCK_SIZE;
  size_t count = end > start ? MIN ((end - 1) / BLOCK_SIZE - first + 1, MOST_PREFETCHED) : 0;
  size_t before_wrap = MIN (count, N_BLOCKS - first % N_BLOCKS);

  if (count > before_wrap)
    load (first + before_wrap, count - before_wrap);
  if (before_wrap > 0)
    load (first, before_wrap);
}

static const uint8_t *
find_block (Address address)
{
  uint64_t number = address / BLOCK_SIZE;
  size_t slot = number % N_BLOCKS;

  if (tags[slot].number != number || tags[slot].generation != generation)
    load (number, 1);
  return tags[slot].readable ? blocks[slot] : NULL;
}

bool
memory_read (Address address, void *bytes, size_t size)
{
  for (size_t done = 0; done < size;)
    {
      size_t offset = (address + done) % BLOCK_SIZE;
      size_t part = MIN (size - done, BLOCK_SIZE - offset);
      const uint8_t *block = find_block (address + done);

      if (block == NULL)
        {
          memset (bytes, 0, size);
          return false;
        }
      memcpy ((uint8_t *) bytes + done, block + offset, part);
      done += part;
    }
  return true;
}

uint64_t
peek (Address address)
{
  const uint8_t *block = address % 8 == 0 ? find_block (address) : NULL;
  uint64_t value = 0;

  if (block != NULL)
    memcpy (&value, block + address % BLOCK_SIZE, sizeof value);
  return value;
}

int32_t
peek_int (Address address)
{
  int32_t value;

  memory_read (address, &value, sizeof value);
  return value;
}

uint8_t
peek_byte (Address address)
{
  const uint8_t *block = find_block (address);

  return block != NULL ? block[address % BLOCK_SIZE] : 0;
}

char *
peek_text (Address address, char *text, size_t size)
{
  size_t length = 0;

  while (length < size - 1 && (text[length] = (char) peek_byte (address + length)) != '\0')
    length++;
  text[length] = '\0';
  return text;
}

#include "probe/symbols.h"

#include "probe/util.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_SEGMENTS 64
#define MAX_DYNAMIC_ENTRIES 512
#define MAX_CHAIN 4096
#define MAPS_BLOCK 16384

typedef struct
{
  Address bias;
  Address symbols;
  Address names;
  Address gnu_hash;
  Address hash;
  bool is_program;
} Image;

static int maps_fd = -1;

void
symbols_open (int fd)
{
  maps_fd = fd;
}

static bool
parse_mapping (char *line, Mapping *mapping)
{
  char *rest;

  mapping->start = strtoull (line, &rest, 16);
  if (*rest != '-')
    return false;
  mapping->end = strtoull (rest + 1, &rest, 16);
  if (strlen (rest) < 6)
    return false;
  mapping->writable = rest[2] == 'w';
  mapping->offset = strtoull (rest + 5, &rest, 16);
  mapping->path = strchrnul (rest, '/');
  return true;
}

bool
mappings_find (bool (*visit) (const Mapping *mapping, void *data), void *data)
{
  char text[MAPS_BLOCK + 1];
  size_t kept = 0;
  off_t offset = 0;
  ssize_t size;

  while ((size = pread (maps_fd, text + kept, MAPS_BLOCK - kept, offset)) > 0)
    {
      char *line = text;
      Mapping mapping;

      offset += size;
      text[kept + size] = '\0';
      for (char *end; (end = strchr (line, '\n')) != NULL; line = end + 1)
        {
          *end = '\0';
          if (parse_mapping (line, &mapping) && visit (&mapping, data))
            return true;
        }
      kept = strlen (line);
      memmove (text, line, kept);
    }
  return false;
}

static void
read_dynamic_section (Image *image, Address start, Address dynamic)
{
  for (size_t i = 0; i < MAX_DYNAMIC_ENTRIES; i++)
    {
      uint64_t tag = peek (dynamic + i * sizeof (Elf64_Dyn));
      Address value = peek (dynamic + i * sizeof (Elf64_Dyn) + 8);

      /* glibc relocates these in place, and musl does not. */
      if (value < start)
        value += image->bias;
      if (tag == DT_NULL)
        return;
      if (tag == DT_SYMTAB)
        image->symbols = value;
      else if (tag == DT_STRTAB)
        image->names = value;
      else if (tag == DT_GNU_HASH)
        image->gnu_hash = value;
      else if (tag == DT_HASH)
        image->hash = value;
      else if (tag == DT_DEBUG)
        image->is_program = true;
    }
}

static Image
read_image (Address start)
{
  Image image = { 0 };
  Elf64_Ehdr header;

  memory_read (start, &header, sizeof header);
  if (memcmp (header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
    return image;
  for (size_t i = 0; i < header.e_phnum && i < MAX_SEGMENTS; i++)
    {
      Elf64_Phdr segment;

      memory_read (start + header.e_phoff + i * sizeof segment, &segment, sizeof segment);
      if (segment.p_type == PT_LOAD && segment.p_offset == 0)
        image.bias = start - segment.p_vaddr;
      else if (segment.p_type == PT_DYNAMIC)
        read_dynamic_section (&image, start, image.bias + segment.p_vaddr);
    }
  return image;
}

static Address
check_symbol (const Image *image, uint32_t index, const char *name)
{
  Elf64_Sym symbol;
  char found[64];

  memory_read (image->symbols + index * sizeof symbol, &symbol, sizeof symbol);
  if (symbol.st_shndx == SHN_UNDEF
      || strcmp (peek_text (image->names + symbol.st_name, found, sizeof found), name) != 0)
    return 0;
  return image->bias + symbol.st_value;
}

static uint32_t
word_at (Address table, uint64_t index)
{
  return (uint32_t) peek_int (table + 4 * index);
}

/* The table is four words, a Bloom filter, the buckets, and a chain whose odd words end a bucket.
 */
static Address
find_by_gnu_hash (const Image *image, const char *name)
{
  uint32_t n_buckets = word_at (image->gnu_hash, 0);
  uint32_t first = word_at (image->gnu_hash, 1);
  Address buckets = image->gnu_hash + 16 + 8 * (uint64_t) word_at (image->gnu_hash, 2);
  uint32_t hash = 5381;
  uint32_t index;
  Address found = 0;

  for (const char *c = name; *c != '\0'; c++)
    hash = hash * 33 + (uint8_t) *c;
  index = n_buckets > 0 ? word_at (buckets, hash % n_buckets) : 0;
  for (size_t i = 0; index >= first && index > 0 && i < MAX_CHAIN; i++, index++)
    if ((found = check_symbol (image, index, name)) != 0
        || word_at (buckets, (uint64_t) n_buckets + index - first) % 2 == 1)
      break;
  return found;
}

/* The table is two words, the buckets, and for each symbol the next in its bucket. */
static Address
find_by_hash (const Image *image, const char *name)
{
  uint32_t n_buckets = word_at (image->hash, 0);
  uint32_t hash = 0;
  uint32_t index;
  Address found = 0;

  for (const char *c = name; *c != '\0'; c++)
    {
      hash = (hash << 4) + (uint8_t) *c;
      hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
  index = n_buckets > 0 ? word_at (image->hash, 2 + hash % n_buckets) : 0;
  for (size_t i = 0; index != 0 && found == 0 && i < MAX_CHAIN; i++)
    {
      found = check_symbol (image, index, name);
      index = word_at (image->hash, 2 + (uint64_t) n_buckets + index);
    }
  return found;
}

static Address
find_symbol (const Image *image, const char *name)
{
  return image->gnu_hash != 0 ? find_by_gnu_hash (image, name) : find_by_hash (image, name);
}

Address
symbol_in_image (Address start, const char *name)
{
  Image image = read_image (start);

  return find_symbol (&image, name);
}

typedef struct
{
  const char *name;
  Address image;
  Address found;
} Search;

static bool
search_mapping (const Mapping *mapping, void *data)
{
  Search *search = data;
  Address found;
  Image image;

  /* Reading a device's memory could disturb it. */
  if (mapping->offset != 0 || mapping->path[0] == '\0' || strncmp (mapping->path, "/dev/", 5) == 0)
    return false;
  image = read_image (mapping->start);
  found = search->found == 0 || image.is_program ? find_symbol (&image, search->name) : 0;
  if (found != 0)
    *search = (Search){ search->name, mapping->start, found };
  return found != 0 && image.is_program;
}

Address
symbol_anywhere (const char *name, Address *image)
{
  Search search = { name };

  mappings_find (search_mapping, &search);
  if (image != NULL)
    *image = search.image;
  return search.found;
}

/* The target's programs and libraries, as they are in its memory. So they can be read when their
 * files are stripped, deleted, or in another container. */
#pragma once

#include "probe/memory.h"

typedef struct
{
  Address start;
  Address end;
  uint64_t offset;
  bool writable;
  const char *path; /* "" for memory without a file */
} Mapping;

void symbols_open (int maps_fd);
/* Calls `visit` in the order of addresses, until it returns true. */
bool mappings_find (bool (*visit) (const Mapping *mapping, void *data), void *data);

/* The address of an exported symbol in the ELF image that starts at `image`; 0 if it has none. */
Address symbol_in_image (Address image, const char *name);
/* The same in the first image that has it, with the program itself first. `image` may be NULL. */
Address symbol_anywhere (const char *name, Address *image);

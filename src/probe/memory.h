/* The target's memory, read through a cache of small blocks. It changes under us and may hold
 * anything, so what cannot be read is zero, and callers check what they find. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t Address;

void memory_open (int fd);
/* Empties the cache: later reads see the memory as it is then. */
void memory_forget (void);
/* Caches a stretch with one system call, which keeps it closest to one moment. */
void memory_prefetch (Address start, Address end);
/* Whether the target has ended or called exec. */
bool memory_is_gone (void);

bool memory_read (Address address, void *bytes, size_t size);
uint64_t peek (Address address);
int32_t peek_int (Address address);
uint8_t peek_byte (Address address);
/* A C string, cut to fit. */
char *peek_text (Address address, char *text, size_t size);

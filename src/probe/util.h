/* Small things that libc lacks. The probe ends when memory runs out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof (array) / sizeof ((array)[0]))
#define NANOSECONDS 1000000000LL

/* Makes room for one more item in an array that grows by doubling. */
#define GROW(items, count) ((items) = grow ((items), (count), sizeof *(items)))

void *allocate (size_t size);
void *grow (void *items, size_t count, size_t item_size);
bool ends_with (const char *text, const char *suffix);
uint64_t hash_bytes (const void *bytes, size_t size);
int64_t now_ns (void);

/* Reads a file of /proc from its start, and ends the text with a zero byte. False sets errno. */
bool read_proc (int fd, char *text, size_t size);
/* The number after `label` where that begins a line; 0 if it is absent. */
uint64_t find_number (const char *text, const char *label);
